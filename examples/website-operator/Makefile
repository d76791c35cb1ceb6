# Writes the deep-copy methods, the CRD and deploy/role.yaml from the markers in the Go source.
.PHONY: generate
generate:
	controller-gen object crd rbac:roleName=website-operator paths=./... output:crd:dir=deploy output:rbac:dir=deploy
