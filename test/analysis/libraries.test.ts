// Libraries that make requests on a program's behalf.
import { testOperators } from "./operator.ts";

const MANAGER = "mgr, _ := ctrl.NewManager(cfg, ctrl.Options{})";
const LIBRARY_GO = "github.com/openshift/library-go/pkg";

testOperators({
  "cert-controller": {
    imports: { rotator: "github.com/open-policy-agent/cert-controller/pkg/rotator" },
    main: `${MANAGER}
      rotator.AddRotator(mgr, &rotator.CertRotator{
        SecretKey: types.NamespacedName{Namespace: "system", Name: "certificate"},
        Webhooks: []rotator.WebhookInfo{{Name: "a", Type: rotator.Mutating}},
      })`,
    needs: ["list watch update secrets @system", "list watch update mutatingwebhookconfigurations"],
  },
  drain: {
    imports: { drain: "k8s.io/kubectl/pkg/drain" },
    main: `helper := &drain.Helper{Client: cs}; drain.RunCordonOrUncordon(helper, nil, true); drain.RunNodeDrain(helper, "a")`,
    needs: ["patch nodes", "get list pods @all", "create pods/eviction @all", "get daemonsets @all"],
  },
  "delegated authentication": {
    imports: { options: "k8s.io/apiserver/pkg/server/options" },
    main: `options.NewDelegatingAuthenticationOptions()`,
    needs: ["create tokenreviews (doubt)", "get list watch configmaps @kube-system (doubt)"],
  },
  "library-go applies objects and embedded files": {
    imports: { resourceapply: `${LIBRARY_GO}/operator/resource/resourceapply` },
    go: "//go:embed assets\nvar assets embed.FS",
    files: { "assets/account.yaml": "apiVersion: v1\nkind: ServiceAccount\n" },
    main: `resourceapply.ApplyService(ctx, cs.CoreV1(), nil, &corev1.Service{})
      resourceapply.DeleteAll(ctx, resourceapply.NewKubeClientHolder(cs), nil, assets.ReadFile, "assets/account.yaml")`,
    needs: ["get create update services", "delete serviceaccounts"],
  },
  "Knative's injected informers and generated reconcilers": {
    imports: {
      deployments: "knative.dev/pkg/client/injection/kube/informers/apps/v1/deployment",
      secrets: "knative.dev/pkg/injection/clients/namespacedkube/informers/core/v1/secret",
      kubeclient: "knative.dev/pkg/client/injection/kube/client",
    },
    main: `deployments.Get(ctx).Lister(); secrets.Get(ctx)
      kubeclient.Get(ctx).CoreV1().Pods("work").Delete(ctx, "a", metav1.DeleteOptions{})`,
    env: { SYSTEM_NAMESPACE: "system" },
    needs: ["list watch deployments @all", "list watch secrets @system", "delete pods @work"],
  },
  "Crossplane's applicator": {
    imports: { resource: "github.com/crossplane/crossplane-runtime/v2/pkg/resource" },
    main: `resource.NewAPIUpdatingApplicator(c).Apply(ctx, &corev1.Service{})`,
    needs: ["get create update services"],
  },
  "the patch helper of Cluster API": {
    imports: { patch: "sigs.k8s.io/cluster-api/util/patch" },
    reconcile: `helper, _ := patch.NewHelper(widget, r.Client); helper.Patch(ctx, widget)`,
    needs: ["patch widgets", "patch widgets/status (doubt)"],
  },
  "Flux reads a Secret through the client that it is given": {
    imports: { secrets: "github.com/fluxcd/pkg/runtime/secrets" },
    reconcile: `secrets.TLSConfigFromSecretRef(ctx, r.Client, req.NamespacedName)`,
    needs: ["list watch secrets @all"],
  },
  "Flux's apply manager": {
    imports: { ssa: "github.com/fluxcd/pkg/ssa" },
    main: `u := &unstructured.Unstructured{}; u.SetAPIVersion("v1"); u.SetKind("Service")
      ssa.NewResourceManager(c, nil, ssa.Owner{}).Apply(ctx, u, ssa.ApplyOptions{})`,
    needs: ["get create patch services (doubt)"],
  },
  "an external provisioner": {
    imports: { provisioning: "sigs.k8s.io/sig-storage-lib-external-provisioner/v13/controller" },
    main: `provisioning.NewProvisionController(ctx, cs, "shop", nil, provisioning.LeaderElection(false))`,
    needs: [
      "list watch persistentvolumeclaims @all",
      "list watch create delete persistentvolumes",
      "list watch storageclasses",
      "create patch events @all",
    ],
  },
  "leader for life": {
    imports: { leader: "github.com/operator-framework/operator-lib/leader" },
    main: `leader.Become(ctx, "lock")`,
    needs: ["get pods @system", "get create configmaps @system"],
  },
  "a service of the project's that an unknown server calls": {
    imports: { server: "example.org/server" },
    go: `type service struct{ c client.Client }
      func newService(c client.Client) server.Service { return &service{c} }
      func (s *service) HandleUpdate(ctx context.Context) { s.c.Update(ctx, &corev1.Pod{}) }`,
    main: `server.New().Register(newService(c))`,
    needs: ["update pods (unsure)"],
  },
  "a reverse proxy to the API server may send anything": {
    imports: { httputil: "net/http/httputil" },
    main: `proxy := httputil.NewSingleHostReverseProxy(nil); proxy.Transport, _ = rest.TransportFor(cfg)`,
    needs: ["?"],
  },
});
