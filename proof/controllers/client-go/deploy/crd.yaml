apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hibernations.sleep.example.com
spec:
  group: sleep.example.com
  scope: Namespaced
  names: { kind: Hibernation, plural: hibernations }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status:
              type: object
              properties:
                observedGeneration: { type: integer }
