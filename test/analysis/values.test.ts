// Which object and which client reach a call, however the code passes them around.
import { testOperators } from "./operator.ts";

testOperators({
  "an object passed as an interface parameter": {
    go: `func save(ctx context.Context, c client.Client, object client.Object) error { return c.Update(ctx, object) }`,
    main: `save(ctx, c, &corev1.Secret{}); save(ctx, c, &appsv1.Deployment{})`,
    needs: ["update secrets", "update deployments"],
  },
  "one caller's client is not paired with another caller's object": {
    go: `func load(ctx context.Context, from client.Reader, object client.Object) { from.Get(ctx, client.ObjectKey{}, object) }`,
    reconcile: `load(ctx, r.Client, &corev1.Service{}); load(ctx, r.Live, &corev1.Secret{})`,
    needs: ["list watch services @all", "get secrets"],
  },
  "builders behind an interface": {
    go: `type part interface{ Build() (client.Object, error) }
      type servicePart struct{}
      func (servicePart) Build() (client.Object, error) { return &corev1.Service{}, nil }
      type setPart struct{}
      func (*setPart) Build() (client.Object, error) { return &appsv1.StatefulSet{}, nil }
      type unusedPart struct{}
      func (unusedPart) Build() (client.Object, error) { return &corev1.Secret{}, nil }`,
    main: `for _, p := range []part{servicePart{}, &setPart{}} { object, _ := p.Build(); c.Create(ctx, object) }`,
    needs: ["create services", "create statefulsets"],
  },
  "a list of functions that each make an object": {
    go: `type maker func() (runtime.Object, error)
      type shop struct{}
      func (s *shop) service() (runtime.Object, error) { return &corev1.Service{}, nil }
      func (s *shop) job() (runtime.Object, error) { return &batchv1.Job{}, nil }`,
    main: `s := &shop{}
      for _, build := range []maker{s.service, s.job} { object, _ := build(); c.Create(ctx, object.(client.Object)) }`,
    needs: ["create services", "create jobs"],
  },
  "a slice that is filled through a pointer": {
    go: `func add(objects *[]client.Object) { *objects = append(*objects, &corev1.Service{}) }
      func create(ctx context.Context, c client.Client, objects *[]client.Object) { for _, o := range *objects { c.Create(ctx, o) } }`,
    main: `objects := []client.Object{&corev1.Secret{}}; add(&objects); create(ctx, c, &objects)`,
    needs: ["create services", "create secrets"],
  },
  "rows of a table of structs": {
    main: `rows := []struct{ object client.Object; name string }{{&corev1.Service{}, "a"}, {object: &corev1.Pod{}}}
      for _, row := range rows { c.Delete(ctx, row.object) }`,
    needs: ["delete services", "delete pods"],
  },
  "a map of objects, filled one by one": {
    main: `desired := make(map[string]client.Object); desired["a"] = &corev1.Service{}; desired["b"] = &batchv1.Job{}
      for _, object := range desired { c.Create(ctx, object) }`,
    needs: ["create services", "create jobs"],
  },
  "a generic helper with a pointer constraint, called through another": {
    go: `type pointer[T any] interface { client.Object; *T }
      func fetch[T any, P pointer[T]](ctx context.Context, c client.Client, like P) P { var found P = new(T); c.Get(ctx, client.ObjectKey{}, found); return found }
      func ensure[T any, P pointer[T]](ctx context.Context, c client.Client, want P) { c.Update(ctx, fetch(ctx, c, want)) }`,
    main: `ensure(ctx, c, &corev1.Service{}); fetch[corev1.Secret](ctx, c, nil)`,
    needs: ["get update services", "get secrets"],
  },
  "a generic type with a factory": {
    go: `type store[T client.Object] struct { c client.Client; fresh func() T }
      func (s store[T]) remove(ctx context.Context) { s.c.Delete(ctx, s.fresh()) }`,
    main: `store[*corev1.Pod]{c: c, fresh: func() *corev1.Pod { return &corev1.Pod{} }}.remove(ctx)`,
    needs: ["delete pods"],
  },
  "an empty copy made by reflection or by DeepCopyObject": {
    go: `func a(ctx context.Context, c client.Client, o client.Object) { c.Get(ctx, client.ObjectKey{}, reflect.New(reflect.TypeOf(o).Elem()).Interface().(client.Object)) }
      func b(ctx context.Context, c client.Client, o client.Object) { c.Delete(ctx, o.DeepCopyObject().(client.Object)) }`,
    main: `a(ctx, c, &corev1.Service{}); b(ctx, c, &corev1.Pod{})`,
    needs: ["get services", "delete pods"],
  },
  "the items of a list": {
    go: `func each(ctx context.Context, c client.Client, list client.ObjectList) {
        c.List(ctx, list)
        items, _ := meta.ExtractList(list)
        for _, item := range items { c.Delete(ctx, item.(client.Object)) }
      }
      func drop(ctx context.Context, c client.Client, o client.Object) { c.Delete(ctx, o) }`,
    main: `each(ctx, c, &batchv1.JobList{})
      var pods corev1.PodList
      for i := range pods.Items { drop(ctx, c, &pods.Items[i]) }`,
    needs: ["list jobs @all", "delete jobs", "delete pods"],
  },
  "a type switch lets through only what is passed": {
    go: `func remove(ctx context.Context, cs kubernetes.Interface, object runtime.Object) {
        switch o := object.(type) {
        case *corev1.Pod: cs.CoreV1().Pods(o.Namespace).Delete(ctx, o.Name, metav1.DeleteOptions{})
        case *corev1.Secret: cs.CoreV1().Secrets(o.Namespace).Delete(ctx, o.Name, metav1.DeleteOptions{})
        }
      }`,
    main: `remove(ctx, cs, &corev1.Pod{})`,
    needs: ["delete pods"],
  },
  "a switch on a field of a custom resource may take any case": {
    reconcile: `var object client.Object
      switch widget.Spec.Kind { case "Job": object = &batchv1.Job{}; default: object = &corev1.Pod{} }
      r.Create(ctx, object)`,
    needs: ["create jobs", "create pods"],
  },
  "closures, goroutines, retries and deferred calls": {
    main: `go func() { c.Create(ctx, &corev1.Pod{}) }()
      defer c.Delete(ctx, &corev1.Pod{})
      retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Update(ctx, &corev1.Pod{}) })
      var group errgroup.Group
      group.Go(func() error { return c.Patch(ctx, &corev1.Pod{}, client.Merge) })`,
    needs: ["create update patch delete pods"],
  },
  "an object sent over a channel": {
    main: `queue := make(chan client.Object)
      go func() { queue <- &corev1.Pod{} }()
      for object := range queue { c.Delete(ctx, object) }`,
    needs: ["?"],
  },
  "a client behind the project's own wrapper": {
    go: `type counting struct{ client.Client; calls int }
      func (w *counting) Update(ctx context.Context, o client.Object, opts ...client.UpdateOption) error { w.calls++; return w.Client.Update(ctx, o, opts...) }
      func (w *counting) Get(ctx context.Context, k client.ObjectKey, o client.Object, opts ...client.GetOption) error { return w.Client.Get(ctx, k, o, opts...) }
      func wrap(c client.Client) client.Client { return &counting{Client: c} }`,
    reconcile: `w := wrap(r.Client)
      w.Update(ctx, &corev1.Pod{}); w.Get(ctx, req.NamespacedName, &corev1.Secret{}); w.Delete(ctx, &corev1.Service{})`,
    needs: ["update pods", "list watch secrets @all", "delete services"],
  },
  "a wrapper that is handed to a helper of the library": {
    go: `type logging struct{ client.Client }
      func (w logging) Create(ctx context.Context, o client.Object, opts ...client.CreateOption) error { return w.Client.Create(ctx, o, opts...) }`,
    reconcile: `controllerutil.CreateOrUpdate(ctx, logging{r.Client}, &corev1.Service{}, func() error { return mutate() })
      controllerutil.CreateOrUpdate(ctx, r, &corev1.Secret{}, func() error { return mutate() })`,
    needs: ["list watch services @all", "create update services", "list watch secrets @all", "create update secrets"],
  },
  "a client kept in a global, a context or an option": {
    go: `var shared client.Client
      type key struct{}
      type service struct{ c client.Client }
      type option func(*service)
      func with(c client.Client) option { return func(s *service) { s.c = c } }
      func build(options ...option) *service { s := &service{}; for _, apply := range options { apply(s) }; return s }`,
    reconcile: `shared = r.Client
      shared.Get(ctx, req.NamespacedName, &corev1.Pod{})
      build(with(r.Client)).c.Get(ctx, req.NamespacedName, &corev1.Service{})
      ctx = context.WithValue(ctx, key{}, r.Client)
      ctx.Value(key{}).(client.Client).Get(ctx, req.NamespacedName, &corev1.Secret{})`,
    needs: ["list watch pods @all", "list watch services @all", "list watch secrets @all"],
  },
  "the project's own small interface for a client": {
    go: `type getter interface { Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error }
      type pods interface { Delete(context.Context, string, metav1.DeleteOptions) error }
      func read(ctx context.Context, g getter) { g.Get(ctx, client.ObjectKey{}, &corev1.Secret{}) }
      func drop(ctx context.Context, p pods) { p.Delete(ctx, "x", metav1.DeleteOptions{}) }`,
    main: `read(ctx, c); drop(ctx, cs.CoreV1().Pods("jobs"))`,
    needs: ["get secrets", "delete pods @jobs"],
  },
  "methods of a client kept as values": {
    go: `type calls struct { remove func(context.Context, string, metav1.DeleteOptions) error }`,
    main: `table := calls{remove: cs.CoreV1().Pods("jobs").Delete}
      table.remove(ctx, "x", metav1.DeleteOptions{})
      write := c.Create
      write(ctx, &corev1.Secret{})`,
    needs: ["delete pods @jobs", "create secrets"],
  },
  "what only looks like a client": {
    imports: { cloud: "example.org/cloud" },
    go: `type memory struct{}
      func (memory) Delete(ctx context.Context, o client.Object) error { return nil }`,
    main: `memory{}.Delete(ctx, &corev1.Pod{})
      cloud.New().Devices().Delete(ctx, "id")
      cloud.New().Secrets("vault").Get(ctx, "name")
      c.Create(ctx, &corev1.Service{})`,
    needs: ["create services"],
  },
  "code that nothing reaches, tests and other programs": {
    go: `func dead(ctx context.Context, c client.Client) { c.Delete(ctx, &corev1.Node{}) }`,
    main: `c.Create(ctx, &corev1.Pod{})`,
    files: { "main_test.go": `func init() { var c client.Client; c.Delete(nil, &corev1.Secret{}) }` },
    needs: ["create pods"],
  },
  "what is changed through a pointer is no constant": {
    imports: { merge: "example.org/merge" },
    go: `type outcome struct{ count int }
      func mark(changed *bool) { *changed = true }
      func fill(into *outcome) { *into = outcome{count: len(os.Args)} }`,
    main: `changed := false; mark(&changed); if changed { c.Create(ctx, &corev1.Pod{}) }
      merged := ptr.To(false); merge.Labels(merged); if *merged { c.Update(ctx, &corev1.Pod{}) }
      result := &outcome{}; fill(result); if result.count > 0 { c.Delete(ctx, &corev1.Pod{}) }`,
    needs: ["create update delete pods"],
  },
  "a part of a custom resource that only the decoder makes": {
    go: `type plugin interface{ load(context.Context, client.Client) }
      type output struct{}
      func (o *output) load(ctx context.Context, c client.Client) { c.Get(ctx, client.ObjectKey{}, &corev1.Secret{}) }
      type spec struct{ Output *output \`json:"output"\` }`,
    main: `reflect.ValueOf(spec{}).Field(0).Interface().(plugin).load(ctx, c)`,
    needs: ["get secrets"],
  },
  "a provider that a build tag adds counts, and a debugging aid does not": {
    go: `var steps []func(context.Context, client.Client)`,
    main: `for _, step := range steps { step(ctx, c) }`,
    files: {
      "aws.go": `//go:build aws || all\nfunc init() { steps = append(steps, func(ctx context.Context, c client.Client) { c.Create(ctx, &corev1.Pod{}) }) }`,
      "debug.go": `//go:build debug\nfunc init() { steps = append(steps, func(ctx context.Context, c client.Client) { c.Delete(ctx, &corev1.Pod{}) }) }`,
    },
    needs: ["create pods"],
  },
  "a client that is a field of an unknown library's struct": {
    imports: { base: "example.org/base" },
    go: `type worker struct{ *base.Reconciler }
      func (w worker) drop(ctx context.Context, o client.Object) { w.Client.Delete(ctx, o) }`,
    main: `worker{}.drop(ctx, &corev1.Pod{})`,
    needs: ["delete pods"],
  },
  "an unused method is no callback just for its name": {
    go: `type pods struct{ c client.Client }
      func (p pods) Create(ctx context.Context, pod *corev1.Pod) error { return p.c.Create(ctx, pod) }
      func (p pods) Delete(ctx context.Context, pod *corev1.Pod) error { return p.c.Delete(ctx, pod) }
      func (p pods) Update(e event.UpdateEvent) bool { return p.c.Update(nil, &corev1.Pod{}) == nil }`,
    imports: { event: "sigs.k8s.io/controller-runtime/pkg/event" },
    main: `pods{c}.Create(ctx, nil)`,
    needs: ["create update pods"],
  },
  "a call on a parameter that is always nil": {
    go: `func token(ctx context.Context, mgr manager.Manager) { mgr.GetClient().Get(ctx, client.ObjectKey{}, &corev1.Secret{}) }`,
    main: `token(ctx, nil); c.Create(ctx, &corev1.Pod{})`,
    needs: ["create pods"],
  },
  "implementations that register themselves when imported": {
    imports: { registry: "example.com/operator/registry" },
    main: `for _, step := range registry.Steps { step.Run(ctx, c) }`,
    files: {
      "registry/registry.go": `type Step interface{ Run(context.Context, client.Client) }
        var Steps = map[string]Step{}
        type jobs struct{}
        func (jobs) Run(ctx context.Context, c client.Client) { c.Create(ctx, &batchv1.Job{}) }
        func init() { Steps["jobs"] = jobs{} }`,
    },
    needs: ["create jobs"],
  },
  "unstructured objects whose kind can be followed": {
    go: `var monitor = schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: "ServiceMonitor"}
      func blank(kind schema.GroupVersionKind) *unstructured.Unstructured { u := &unstructured.Unstructured{}; u.SetGroupVersionKind(kind); return u }`,
    reconcile: `r.Get(ctx, req.NamespacedName, blank(monitor))
      r.Delete(ctx, blank(batchv1.SchemeGroupVersion.WithKind("Job")))
      r.Create(ctx, &unstructured.Unstructured{Object: map[string]any{"apiVersion": "cert-manager.io/v1", "kind": "Certificate"}})
      u := new(unstructured.Unstructured); u.SetAPIVersion("route.openshift.io/v1"); u.SetKind("Route"); r.Update(ctx, u)`,
    needs: [
      "get servicemonitors.monitoring.coreos.com",
      "delete jobs",
      "create certificates.cert-manager.io",
      "update routes.route.openshift.io",
    ],
  },
  "a struct that stands in for another project's type": {
    go: `type monitor struct { metav1.TypeMeta; metav1.ObjectMeta; Port int }
      func newMonitor() *monitor { return &monitor{TypeMeta: metav1.TypeMeta{APIVersion: "monitoring.coreos.com/v1", Kind: "PodMonitor"}} }
      func loose(m *monitor) *unstructured.Unstructured { u := &unstructured.Unstructured{}; u.SetGroupVersionKind(m.GroupVersionKind()); return u }`,
    main: `c.Create(ctx, loose(newMonitor()))`,
    needs: ["create podmonitors.monitoring.coreos.com"],
  },
  "an item of a list that has been cut and joined": {
    main: `var pods corev1.PodList; rest := append(pods.Items[:1], pods.Items[2:]...); for _, pod := range rest { c.Delete(ctx, &pod) }`,
    needs: ["delete pods"],
  },
  "a resource that an API package names": {
    imports: { monitoringv1: "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1" },
    main: `dyn.Resource(monitoringv1.PodMonitorGVR).Namespace("work").List(ctx, metav1.ListOptions{})`,
    needs: ["list podmonitors.monitoring.coreos.com @work"],
  },
  "a list of the same kind as an object": {
    go: `func all(ctx context.Context, c client.Client, o client.Object) {
        gvk, _ := apiutil.GVKForObject(o, c.Scheme())
        gvk.Kind += "List"
        list := &unstructured.UnstructuredList{}
        list.SetGroupVersionKind(gvk)
        c.List(ctx, list)
      }`,
    main: `all(ctx, c, &corev1.Service{})`,
    needs: ["list services @all"],
  },
  "a kind that a user names is not known": {
    reconcile: `u := &unstructured.Unstructured{}; u.SetKind(widget.Spec.Kind); r.Create(ctx, u)`,
    needs: ["?"],
  },
  "a table of resources for the dynamic client": {
    go: `var tracked = []schema.GroupVersionResource{{Group: "apps", Version: "v1", Resource: "deployments"}, {Version: "v1", Resource: "pods"}}`,
    main: `for _, gvr := range tracked { dyn.Resource(gvr).List(ctx, metav1.ListOptions{}) }
      var jobs dynamic.ResourceInterface = dyn.Resource(batchv1.SchemeGroupVersion.WithResource("jobs")).Namespace("work")
      jobs.Delete(ctx, "x", metav1.DeleteOptions{})`,
    needs: ["list deployments @all", "list pods @all", "delete jobs @work"],
  },
  "objects applied from embedded YAML": {
    go: `//go:embed assets/*.yaml
      var assets embed.FS`,
    main: `text, _ := assets.ReadFile("assets/service.yaml")
      u := &unstructured.Unstructured{}
      yaml.Unmarshal(text, u)
      c.Create(ctx, u)`,
    files: {
      "assets/service.yaml": "apiVersion: v1\nkind: Service\n",
      "assets/other.yaml": "apiVersion: v1\nkind: Pod\n",
    },
    needs: ["create services"],
  },
  "a role in embedded YAML must be held": {
    go: `//go:embed role.yaml
      var role []byte`,
    main: `u := &unstructured.Unstructured{}; yaml.Unmarshal(role, u); c.Create(ctx, u)`,
    files: {
      "role.yaml": `apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nrules:\n- apiGroups: [""]\n  resources: [nodes]\n  verbs: [get]\nmetadata:\n  name: {{ .Name }}\n`,
    },
    needs: ["create clusterroles", "get nodes (doubt)"],
  },
  "a switch over every kind, on a manifest that is not known": {
    main: `text, _ := os.ReadFile(os.Args[1])
      object, _, _ := scheme.Codecs.UniversalDeserializer().Decode(text, nil, nil)
      switch o := object.(type) { case *corev1.Endpoints: c.Create(ctx, o) }`,
    needs: ["create endpoints (unsure)"],
  },
  "a client for another cluster needs nothing here": {
    main: `secret := &corev1.Secret{}
      c.Get(ctx, client.ObjectKey{Namespace: "fleet", Name: "remote"}, secret)
      remote, _ := clientcmd.RESTConfigFromKubeConfig(secret.Data["config"])
      other, _ := client.New(remote, client.Options{})
      other.Create(ctx, &corev1.Pod{})
      kubernetes.NewForConfigOrDie(remote).CoreV1().Nodes().List(ctx, metav1.ListOptions{})`,
    needs: ["get secrets @fleet"],
  },
  "clients of other clusters, kept by name": {
    go: `type fleet struct{ members map[string]client.Client }
      func (f *fleet) join(name string, data []byte) { remote, _ := clientcmd.RESTConfigFromKubeConfig(data); f.members[name], _ = client.New(remote, client.Options{}) }`,
    main: `f := &fleet{members: map[string]client.Client{}}
      f.join("a", nil); f.members["a"].Create(ctx, &corev1.Pod{}); c.Create(ctx, &corev1.Secret{})`,
    needs: ["create secrets"],
  },
  "a client that a library makes for another cluster": {
    imports: { remote: "sigs.k8s.io/cluster-api/controllers/remote" },
    main: `workload, _ := remote.NewClusterClient(ctx, "shop", c, client.ObjectKey{})
      workload.Delete(ctx, &corev1.Node{})`,
    needs: ["?"],
  },
  "a role that is built for another cluster": {
    main: `remote, _ := clientcmd.RESTConfigFromKubeConfig(nil)
      other, _ := client.New(remote, client.Options{})
      c.Create(ctx, &rbacv1.ClusterRole{})
      other.Create(ctx, &rbacv1.ClusterRole{Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"nodes"}, Verbs: []string{"get"}}}})`,
    needs: ["create clusterroles", "get nodes (doubt)"],
  },
  "a client that impersonates somebody": {
    main: `other := rest.CopyConfig(cfg)
      other.Impersonate = rest.ImpersonationConfig{UserName: os.Args[1]}
      tenant, _ := client.New(other, client.Options{})
      tenant.Create(ctx, &corev1.Pod{}); c.Create(ctx, &corev1.Secret{})`,
    needs: ["create secrets"],
  },
  "a client that is handed to an unknown library": {
    imports: { plugin: "example.org/plugin" },
    main: `plugin.Run(ctx, c)`,
    needs: ["?"],
  },
});
