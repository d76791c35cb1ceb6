// Ways in which whole operators are put together.
import { testOperators } from "./operator.ts";

testOperators({
  "generic factories that a builder runs": {
    go: `type factory[T client.Object] func(name string) (T, error)
      type anyFactory factory[client.Object]
      func erase[T client.Object](f factory[T]) anyFactory { return func(name string) (client.Object, error) { return f(name) } }
      func service(string) (*corev1.Service, error) { return &corev1.Service{}, nil }
      func job(string) (*batchv1.Job, error) { return &batchv1.Job{}, nil }
      func build() (all []client.Object) {
        factories := []anyFactory{erase(service)}
        factories = append(factories, []anyFactory{erase(job)}...)
        for _, f := range factories { if o, err := f("a"); err == nil && o != nil { all = append(all, o) } }
        return
      }
      func apply(ctx context.Context, c client.Client, wanted ...client.Object) {
        for _, one := range wanted {
          existing := one.DeepCopyObject().(client.Object)
          retry.RetryOnConflict(retry.DefaultRetry, func() error { _, err := ctrl.CreateOrUpdate(ctx, c, existing, mutate(existing, one)); return err })
        }
      }`,
    main: `apply(ctx, c, build()...)`,
    needs: ["get create update services", "get create update jobs"],
  },
  "steps behind an interface, each with the reconciler's client": {
    go: `type step interface{ run(context.Context, *Reconciler) error }
      type pods struct{}
      func (pods) run(ctx context.Context, r *Reconciler) error { return r.List(ctx, &corev1.PodList{}) }
      type jobs struct{ pods }
      func (jobs) run(ctx context.Context, r *Reconciler) error { return r.Live.List(ctx, &batchv1.JobList{}) }`,
    reconcile: `for _, s := range [...]step{pods{}, jobs{}} { s.run(ctx, r) }`,
    needs: ["list watch pods @all", "list jobs @all"],
  },
  "a base type that calls back into the type that embeds it": {
    go: `type maker interface{ object() client.Object }
      type base struct{ c client.Client; self maker }
      func (b *base) create(ctx context.Context) { b.c.Create(ctx, b.self.object()) }
      type jobs struct{ *base }
      func (jobs) object() client.Object { return &batchv1.Job{} }
      func newJobs(c client.Client) *jobs { j := &jobs{&base{c: c}}; j.self = j; return j }`,
    main: `newJobs(c).create(ctx)`,
    needs: ["create jobs"],
  },
  "a fluent builder": {
    go: `type request struct{ c client.Client; objects []client.Object }
      func with(c client.Client) *request { return &request{c: c} }
      func (r *request) add(o client.Object) *request { r.objects = append(r.objects, o); return r }
      func (r *request) send(ctx context.Context) { for _, o := range r.objects { r.c.Create(ctx, o) } }`,
    main: `with(c).add(&corev1.Pod{}).add(&corev1.Service{}).send(ctx)`,
    needs: ["create pods", "create services"],
  },
  "a client that is made once and fetched from a package": {
    go: `var once sync.Once
      var shared kubernetes.Interface
      func clientset() kubernetes.Interface { once.Do(func() { shared = kubernetes.NewForConfigOrDie(ctrl.GetConfigOrDie()) }); return shared }
      var lazy = sync.OnceValue(func() kubernetes.Interface { return clientset() })`,
    main: `clientset().CoreV1().Pods("a").Delete(ctx, "b", metav1.DeleteOptions{}); lazy().CoreV1().Nodes().List(ctx, metav1.ListOptions{})`,
    needs: ["delete pods @a", "list nodes"],
  },
  "a generic helper over typed clients": {
    go: `type typed[T any] interface { Get(context.Context, string, metav1.GetOptions) (T, error); Create(context.Context, T, metav1.CreateOptions) (T, error) }
      func ensure[T any](ctx context.Context, c typed[T], o T) { if _, err := c.Get(ctx, "a", metav1.GetOptions{}); err != nil { c.Create(ctx, o, metav1.CreateOptions{}) } }`,
    main: `ensure(ctx, cs.CoreV1().Secrets("a"), &corev1.Secret{}); ensure[*batchv1.Job](ctx, cs.BatchV1().Jobs("b"), nil)`,
    needs: ["get create secrets @a", "get create jobs @b"],
  },
  "a pager that is given a list function": {
    main: `pager.New(func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return cs.CoreV1().Pods("").List(ctx, o) })`,
    needs: ["list pods @all"],
  },
  "a queue of work that handlers fill and workers empty": {
    go: `type worker struct{ cs kubernetes.Interface; sync func(context.Context, string) error }
      func (w *worker) remove(ctx context.Context, key string) error { return w.cs.CoreV1().Pods(key).Delete(ctx, key, metav1.DeleteOptions{}) }
      func (w *worker) run(ctx context.Context) { w.sync(ctx, os.Args[0]) }
      func (w *worker) added(o any) { w.cs.CoreV1().Nodes().Update(nil, o.(*corev1.Node), metav1.UpdateOptions{}) }`,
    main: `w := &worker{cs: cs}; w.sync = w.remove
      informers.NewSharedInformerFactory(cs, 0).Core().V1().Nodes().Informer().AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: w.added})
      go wait.UntilWithContext(ctx, w.run, time.Second)`,
    needs: ["delete pods", "list watch update nodes"],
  },
  "a status that a helper writes for any of the project's kinds": {
    go: `type reported interface { client.Object; Ready() bool }
      func report(ctx context.Context, w client.StatusWriter, o reported) { w.Update(ctx, o) }
      func patch(ctx context.Context, c client.StatusClient, o client.Object) { writer := c.Status(); writer.Patch(ctx, o, client.MergeFrom(o)) }`,
    reconcile: `report(ctx, r.Status(), widget); patch(ctx, r, widget)`,
    needs: ["update patch widgets/status"],
  },
  "metadata-only objects are cached too": {
    reconcile: `m := &metav1.PartialObjectMetadata{}; m.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret")); r.Get(ctx, req.NamespacedName, m)
      r.List(ctx, &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "DeploymentList"}})`,
    needs: ["list watch secrets @all", "list watch deployments @all"],
  },
  "a typed object converted for the dynamic client or for an apply": {
    main: `content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.Service{})
      c.Create(ctx, &unstructured.Unstructured{Object: content})`,
    needs: ["create services"],
  },
  "a template that is rendered and applied": {
    go: "const manifest = `apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: {{ .Name }}\n`",
    main: `var text bytes.Buffer
      template.Must(template.New("job").Parse(manifest)).Execute(&text, nil)
      u := &unstructured.Unstructured{}; yaml.Unmarshal(text.Bytes(), &u.Object); c.Create(ctx, u)`,
    needs: ["create jobs"],
  },
  "an owner passed through a helper": {
    go: `func own(owner metav1.Object, children ...client.Object) { for _, child := range children { ctrl.SetControllerReference(owner, child, nil) } }
      func reference(w *shopv1.Widget) metav1.OwnerReference { yes := true; return metav1.OwnerReference{APIVersion: w.APIVersion, Kind: w.Kind, BlockOwnerDeletion: &yes} }`,
    reconcile: `own(&appsv1.StatefulSet{}, &corev1.Pod{}); reference(widget)`,
    needs: ["update statefulsets/finalizers", "update widgets/finalizers"],
  },
  "an owner reference from the kind that the scheme gives": {
    go: `func reference(o client.Object, s *runtime.Scheme) *metav1.OwnerReference { gvk, _ := apiutil.GVKForObject(o, s); return metav1.NewControllerRef(o, gvk) }
      func literal(o client.Object) metav1.OwnerReference {
        gvk := o.GetObjectKind().GroupVersionKind()
        return metav1.OwnerReference{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind, BlockOwnerDeletion: new(true)}
      }`,
    main: `reference(&batchv1.Job{}, nil); literal(&corev1.Pod{})`,
    needs: ["update jobs/finalizers", "update pods/finalizers"],
  },
  "rules that a helper puts together": {
    go: `func rule(group string, resource string, verbs ...string) rbacv1.PolicyRule { return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: verbs} }`,
    main: `c.Create(ctx, &rbacv1.ClusterRole{Rules: []rbacv1.PolicyRule{rule("", "nodes", "get"), rule("batch", "jobs", "create", "delete")}})`,
    needs: ["create clusterroles", "get nodes", "create delete jobs @all"],
  },
  "a role that is built only to be deleted or watched hands out nothing": {
    go: `func role() *rbacv1.Role { return &rbacv1.Role{Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get"}}}} }`,
    main: `c.Delete(ctx, role())`,
    needs: ["delete roles"],
  },
  "an API that may not be there is used all the same": {
    main: `if _, err := cs.Discovery().ServerResourcesForGroupVersion("batch/v1"); err == nil { c.Create(ctx, &batchv1.Job{}) }`,
    needs: ["create jobs"],
  },
  "a second manager for another cluster": {
    main: `remote, _ := clientcmd.BuildConfigFromFlags("", "/etc/hub/kubeconfig")
      hub, _ := ctrl.NewManager(remote, ctrl.Options{LeaderElection: true})
      ctrl.NewControllerManagedBy(hub).For(&corev1.Secret{}); hub.GetClient().Create(ctx, &corev1.Pod{})
      c.Create(ctx, &batchv1.Job{})`,
    needs: ["create jobs"],
  },
  "a kubeconfig flag that is empty means this cluster": {
    main: `path := flag.String("kubeconfig", "", ""); config, _ := clientcmd.BuildConfigFromFlags("", *path)
      kubernetes.NewForConfigOrDie(config).CoreV1().Nodes().List(ctx, metav1.ListOptions{})`,
    needs: ["list nodes"],
  },
  "an error that is only logged does not excuse the request": {
    main: `if err := c.List(ctx, &corev1.NodeList{}); err != nil { fmt.Println(err) }`,
    needs: ["list nodes"],
  },
  "options that a constructor defaults and a flag overrides": {
    go: `type options struct{ Election election }
      type election struct{ On bool; Namespace string }
      func defaults() *options { return &options{Election: election{On: true, Namespace: "kube-system"}} }
      func (e *election) bind(fs *pflag.FlagSet) { fs.BoolVar(&e.On, "elect", e.On, ""); fs.StringVar(&e.Namespace, "elect-namespace", e.Namespace, "") }`,
    main: `o := defaults(); o.Election.bind(pflag.CommandLine)
      ctrl.NewManager(cfg, ctrl.Options{LeaderElection: o.Election.On, LeaderElectionNamespace: o.Election.Namespace})`,
    args: ["--elect-namespace", "locks"],
    needs: ["get create update leases @locks", "create events @locks"],
  },
  "a controller that is set up unless a variable says otherwise": {
    go: `type jobs struct{ client.Client }
      func (j *jobs) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) { return ctrl.Result{}, j.Create(ctx, &corev1.Pod{}) }
      func (j *jobs) SetupWithManager(mgr ctrl.Manager) error { return ctrl.NewControllerManagedBy(mgr).For(&batchv1.Job{}).Complete(j) }`,
    main: `mgr, _ := ctrl.NewManager(cfg, ctrl.Options{})
      all := []interface{ SetupWithManager(ctrl.Manager) error }{}
      if os.Getenv("JOBS") != "false" { all = append(all, &jobs{mgr.GetClient()}) }
      for _, one := range all { one.SetupWithManager(mgr) }`,
    env: { JOBS: "false" },
    needs: ["list watch jobs @all (off)", "create pods (off)"],
  },
  "the older controller.New and Watch": {
    runtime: "0.8.0",
    go: `type jobs struct{ c client.Client }
      func (j *jobs) Reconcile(ctx context.Context, r reconcile.Request) (reconcile.Result, error) { return reconcile.Result{}, j.c.Get(ctx, r.NamespacedName, &corev1.Pod{}) }
      func (j *jobs) InjectClient(c client.Client) error { j.c = c; return nil }
      var adders []func(manager.Manager) error
      func add(mgr manager.Manager) error {
        c, _ := controller.New("jobs", mgr, controller.Options{Reconciler: &jobs{}})
        for _, kind := range []client.Object{&batchv1.Job{}, &corev1.Service{}} { c.Watch(&source.Kind{Type: kind}, nil) }
        return nil
      }
      func init() { adders = append(adders, add) }
      func main() { mgr, _ := manager.New(ctrl.GetConfigOrDie(), manager.Options{Namespace: "team"}); for _, f := range adders { f(mgr) } }`,
    needs: ["list watch jobs @team", "list watch services @team", "list watch pods @team"],
  },
  "a webhook that reads": {
    imports: { admission: "sigs.k8s.io/controller-runtime/pkg/webhook/admission" },
    go: `type hook struct{ c client.Client }
      func (h *hook) Handle(ctx context.Context, r admission.Request) admission.Response { h.c.Get(ctx, client.ObjectKey{}, &corev1.Namespace{}); return admission.Allowed("") }`,
    main: `mgr, _ := ctrl.NewManager(cfg, ctrl.Options{}); mgr.GetWebhookServer().Register("/a", &admission.Webhook{Handler: &hook{mgr.GetClient()}})`,
    needs: ["list watch namespaces"],
  },
  "a dot import and a type alias": {
    go: `type Pod = corev1.Pod\ntype kube = client.Client\nfunc make(ctx context.Context, k kube) { k.Create(ctx, new(Pod)) }`,
    main: `make(ctx, c)`,
    needs: ["create pods"],
  },
  "a cache of the project's own in front of a client": {
    go: `type store struct{ c client.Client; seen map[string]client.Object }
      func (s *store) fetch(ctx context.Context, name string, into client.Object) client.Object {
        if known, ok := s.seen[name]; ok { return known }
        s.c.Get(ctx, client.ObjectKey{Name: name}, into); s.seen[name] = into
        return into
      }`,
    main: `s := &store{c, map[string]client.Object{}}
      pod := s.fetch(ctx, "a", &corev1.Pod{}).(*corev1.Pod); s.fetch(ctx, "b", &corev1.Secret{}); c.Delete(ctx, pod)`,
    needs: ["get delete pods", "get secrets"],
  },
  "a kind chosen by a constant, and a verb by another": {
    go: `func blank(kind string) client.Object { switch kind { case "Pod": return &corev1.Pod{}; case "Job": return &batchv1.Job{} }; return &corev1.Secret{} }
      func act(ctx context.Context, c client.Client, verb, kind string) { if verb == "create" { c.Create(ctx, blank(kind)) } else { c.Delete(ctx, blank(kind)) } }`,
    main: `act(ctx, c, "create", "Pod"); act(ctx, c, "delete", "Job")`,
    needs: ["create pods", "delete jobs"],
  },
  "a helper that updates all kinds but one, which it recreates": {
    go: `func save(ctx context.Context, c client.Client, o client.Object) {
        if _, isJob := o.(*batchv1.Job); isJob { c.Delete(ctx, o); c.Create(ctx, o); return }
        c.Update(ctx, o)
      }`,
    main: `for _, o := range []client.Object{&batchv1.Job{}, &corev1.Service{}} { save(ctx, c, o) }`,
    needs: ["create delete jobs", "update services"],
  },
  "a switch on the type, with the original variable in its cases": {
    go: `func save(ctx context.Context, c client.Client, o client.Object) {
        switch o.(type) { case *batchv1.Job: c.Delete(ctx, o); default: c.Update(ctx, o) }
      }`,
    main: `for _, o := range []client.Object{&batchv1.Job{}, &corev1.Service{}} { save(ctx, c, o) }`,
    needs: ["delete jobs", "update services"],
  },
  "a struct that pairs an object with what to do with it": {
    go: `type task struct{ object client.Object; isWanted bool }
      func (t task) do(ctx context.Context, c client.Client) { if t.isWanted { c.Create(ctx, t.object) } else { c.Delete(ctx, t.object) } }`,
    main: `task{&corev1.Pod{}, true}.do(ctx, c); task{object: &corev1.Secret{}}.do(ctx, c)`,
    needs: ["create pods", "delete secrets"],
  },
});
