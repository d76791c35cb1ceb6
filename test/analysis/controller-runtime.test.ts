import { testOperators } from "./operator.ts";

const READ = "mgr.GetClient().List(ctx, &corev1.PodList{})";
const managed = (options: string, rest = READ) => `mgr, _ := ctrl.NewManager(cfg, ctrl.Options{${options}}); ${rest}`;
const ELECTED = (options = "") =>
  managed(`LeaderElection: true, LeaderElectionID: "lock", ${options}`, "mgr.Start(ctx)");

testOperators({
  "the manager's client reads from a cache, and its API reader does not": {
    reconcile: `r.Get(ctx, req.NamespacedName, &corev1.Secret{}); r.Live.List(ctx, &corev1.PodList{}, client.InNamespace("work"))`,
    needs: ["list watch secrets @all", "list pods @work"],
  },
  "a kind that is left out of the cache": {
    main: managed(`Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Pod{}}}}`),
    needs: ["list pods @all"],
  },
  "a kind that is left out of the cache, with the older option": {
    runtime: "0.14.0",
    main: managed(`ClientDisableCacheFor: []client.Object{&corev1.Pod{}}`),
    needs: ["list pods @all"],
  },
  "a kind that a flag leaves out of the cache": {
    main: `cached := flag.Bool("cache-pods", false, ""); var live []client.Object
      if !*cached { live = append(live, &corev1.Pod{}) }
      ${managed(`Client: client.Options{Cache: &client.CacheOptions{DisableFor: live}}`)}`,
    needs: ["list pods @all"],
  },
  "a custom client that drops the cache": {
    main: managed(
      `NewClient: func(config *rest.Config, options client.Options) (client.Client, error) { options.Cache = nil; return client.New(config, options) }`,
    ),
    needs: ["list pods @all"],
  },
  "a custom client that leaves a kind out": {
    main: managed(
      `NewClient: func(config *rest.Config, options client.Options) (client.Client, error) {
        options.Cache.DisableFor = []client.Object{&corev1.Pod{}}
        return client.New(config, options)
      }`,
      `${READ}; mgr.GetClient().List(ctx, &corev1.SecretList{})`,
    ),
    needs: ["list pods @all", "list watch secrets @all"],
  },
  "a cache that starts no informer on a read": {
    main: managed(
      `Cache: cache.Options{ReaderFailOnMissingInformer: true}`,
      `${READ}; mgr.GetFieldIndexer().IndexField(ctx, &corev1.Service{}, "f", nil)`,
    ),
    needs: ["list watch services @all"],
  },
  "a cache kept to the namespace in a variable": {
    main: `options := ctrl.Options{}
      if namespace := os.Getenv("WATCH"); namespace != "" { options.Cache.DefaultNamespaces = map[string]cache.Config{namespace: {}} }
      mgr, _ := ctrl.NewManager(cfg, options); ${READ}`,
    env: { WATCH: "team" },
    needs: ["list watch pods @team"],
  },
  "a cache whose namespaces are filled in one by one": {
    main: `options := ctrl.Options{Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{}}}
      for _, name := range strings.Split(os.Getenv("WATCH"), ",") { options.Cache.DefaultNamespaces[strings.TrimSpace(name)] = cache.Config{} }
      mgr, _ := ctrl.NewManager(cfg, options); ${READ}`,
    env: { WATCH: "a, b" },
    needs: ["list watch pods @a", "list watch pods @b"],
  },
  "a cache whose options come from a helper": {
    go: `func scope(names string) cache.Options {
        if names == "" { return cache.Options{} }
        all := make(map[string]cache.Config)
        for _, name := range strings.Split(names, ",") { all[name] = cache.Config{} }
        return cache.Options{DefaultNamespaces: all}
      }`,
    main: `names := flag.String("namespaces", "", ""); ${managed("Cache: scope(*names)")}`,
    needs: ["list watch pods @all"],
  },
  "options that a helper changes through a pointer": {
    go: `func narrow(options *ctrl.Options) { options.Cache = cache.Options{DefaultNamespaces: map[string]cache.Config{os.Getenv("WATCH"): {}}} }`,
    main: `options := ctrl.Options{}; narrow(&options); mgr, _ := ctrl.NewManager(cfg, options); ${READ}`,
    env: { WATCH: "team" },
    needs: ["list watch pods @team"],
  },
  "a cache that a NewCache function narrows": {
    main: managed(`NewCache: func(config *rest.Config, options cache.Options) (cache.Cache, error) {
        options.DefaultNamespaces = map[string]cache.Config{os.Getenv("WATCH"): {}}
        return cache.New(config, options)
      }`),
    env: { WATCH: "team" },
    needs: ["list watch pods @team"],
  },
  "a cache kept to the pod's own namespace for one kind": {
    main: `own, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
      ${managed(`Cache: cache.Options{ByObject: map[client.Object]cache.ByObject{&corev1.Pod{}: {Namespaces: map[string]cache.Config{string(own): {}}}}}`, `${READ}; mgr.GetClient().List(ctx, &corev1.SecretList{})`)}`,
    needs: ["list watch pods @system", "list watch secrets @all"],
  },
  "the older namespace options": {
    runtime: "0.13.0",
    main: `options := ctrl.Options{Namespace: os.Getenv("WATCH")}
      if strings.Contains(options.Namespace, ",") { options.NewCache = cache.MultiNamespacedCacheBuilder(strings.Split(os.Getenv("WATCH"), ",")); options.Namespace = "" }
      mgr, _ := ctrl.NewManager(cfg, options); ${READ}`,
    env: { WATCH: "a,b" },
    needs: ["list watch pods @a", "list watch pods @b"],
  },
  "a live client kept to one namespace": {
    main: `client.NewNamespacedClient(c, "team").List(ctx, &corev1.PodList{})`,
    needs: ["list pods @team"],
  },
  "a builder's watches, and a webhook's For, which is none": {
    main: managed(
      "",
      `b := ctrl.NewControllerManagedBy(mgr).For(&shopv1.Widget{}).Owns(&corev1.Service{})
      b = b.Watches(&corev1.Secret{}, nil).WatchesRawSource(source.Kind(mgr.GetCache(), &corev1.Node{}, nil))
      if os.Getenv("JOBS") != "" { b.Owns(&batchv1.Job{}) }
      ctrl.NewWebhookManagedBy(mgr).For(&corev1.Pod{}).Complete()`,
    ),
    needs: [
      "list watch widgets @all",
      "list watch services @all",
      "list watch secrets @all",
      "list watch nodes",
      "list watch jobs @all (off)",
    ],
  },
  "an index from before contexts": {
    runtime: "0.5.0",
    main: managed("", `mgr.GetFieldIndexer().IndexField(&corev1.Pod{}, "owner", nil)`),
    needs: ["list watch pods @all"],
  },
  "the older form of a source": {
    runtime: "0.12.0",
    main: managed(
      "",
      `ctrl.NewControllerManagedBy(mgr).For(&shopv1.Widget{}).Watches(&source.Kind{Type: &corev1.Pod{}}, nil)`,
    ),
    needs: ["list watch widgets @all", "list watch pods @all"],
  },
  "a reconciler behind a wrapper, a runnable and a mapping function": {
    go: `type typed struct{ c client.Client }
      func (t *typed) Reconcile(ctx context.Context, w *shopv1.Widget) (ctrl.Result, error) { return ctrl.Result{}, t.c.Create(ctx, &corev1.Pod{}) }
      func (t *typed) owners(ctx context.Context, o client.Object) []reconcile.Request { t.c.Delete(ctx, &corev1.Pod{}); return nil }
      type sweeper struct{ c client.Client }
      func (s sweeper) Start(ctx context.Context) error { return s.c.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace("work")) }`,
    main: managed(
      "",
      `t := &typed{c}; mgr.Add(sweeper{c})
      ctrl.NewControllerManagedBy(mgr).Watches(&corev1.Node{}, handler.EnqueueRequestsFromMapFunc(t.owners)).Complete(reconcile.AsReconciler(c, t))`,
    ),
    needs: ["create delete pods", "deletecollection pods @work", "list watch nodes"],
  },
  subresources: {
    reconcile: `r.Status().Update(ctx, widget); r.Status().Patch(ctx, &corev1.Pod{}, client.Merge)
      r.SubResource("eviction").Create(ctx, &corev1.Pod{}, &policyv1.Eviction{})
      r.SubResource("scale").Get(ctx, &appsv1.Deployment{}, nil)`,
    needs: ["update widgets/status", "patch pods/status", "create pods/eviction", "get deployments/scale"],
  },
  "server-side apply creates what is absent": {
    main: `c.Patch(ctx, &corev1.Service{}, client.Apply); c.Apply(ctx, corev1ac.Secret("a", "team").WithData(nil))`,
    needs: ["patch services", "create services (doubt)", "patch secrets", "create secrets (doubt)"],
  },
  "owner references that block deletion, and those that do not": {
    reconcile: `controllerutil.SetControllerReference(widget, &corev1.Pod{}, nil)
      controllerutil.SetOwnerReference(&batchv1.Job{}, &corev1.Pod{}, nil)
      _ = metav1.NewControllerRef(nil, appsv1.SchemeGroupVersion.WithKind("Deployment"))
      _ = metav1.OwnerReference{APIVersion: "v1", Kind: reflect.TypeOf(corev1.Service{}).Name(), BlockOwnerDeletion: ptr.To(true)}
      _ = metav1.OwnerReference{APIVersion: "v1", Kind: "Secret", Controller: ptr.To(true)}`,
    needs: ["update widgets/finalizers", "update deployments/finalizers", "update services/finalizers"],
  },
  "adopting an object that exists takes delete on it": {
    go: `func adopt(ctx context.Context, cs kubernetes.Interface, claim *corev1.PersistentVolumeClaim, owner metav1.OwnerReference) {
        claim.OwnerReferences = append(claim.OwnerReferences, owner)
        cs.CoreV1().PersistentVolumeClaims("work").Update(ctx, claim, metav1.UpdateOptions{})
      }`,
    main: `adopt(ctx, cs, nil, metav1.OwnerReference{})
      secret := &corev1.Secret{}; controllerutil.RemoveOwnerReference(&corev1.Pod{}, secret, nil); c.Update(ctx, secret)`,
    needs: [
      "update persistentvolumeclaims @work",
      "delete persistentvolumeclaims @work (doubt)",
      "update delete secrets",
    ],
  },
  "an owner reference that a webhook adds is checked against its caller": {
    go: `type defaulter struct{}
      func (defaulter) Default(ctx context.Context, o runtime.Object) error { return controllerutil.SetControllerReference(&shopv1.Widget{}, o.(*corev1.Pod), nil) }`,
    main: managed(
      "",
      `ctrl.NewWebhookManagedBy(mgr).For(&corev1.Pod{}).WithDefaulter(defaulter{}).Complete(); ${READ}`,
    ),
    needs: ["list watch pods @all"],
  },
  "a role that the code writes must be held": {
    main: `c.Create(ctx, &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: "team"},
      Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get", "list"}}}})`,
    needs: ["create roles @team", "get list pods @team"],
  },
  "a role whose rules are set when it is written": {
    main: `role := &rbacv1.ClusterRole{}
      controllerutil.CreateOrUpdate(ctx, c, role, func() error {
        role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{corev1.GroupName}, Resources: []string{"nodes"}, Verbs: []string{"get"}})
        return nil
      })`,
    needs: ["get create update clusterroles", "get nodes"],
  },
  "both kinds of event recorder": {
    main: managed(
      "",
      `mgr.GetEventRecorderFor("a").Eventf(&corev1.Node{}, "Normal", "Seen", "")
      mgr.GetEventRecorder("b").Eventf(&corev1.Pod{}, nil, "Normal", "Seen", "See", "")`,
    ),
    needs: ["create patch events @default", "create patch events.events.k8s.io"],
  },
  "leader election": { main: ELECTED(), needs: ["get create update leases @system", "create events @system"] },
  "leader election in another namespace, with two locks": {
    runtime: "0.10.0",
    main: ELECTED(`LeaderElectionNamespace: "locks"`),
    needs: ["get create update leases @locks", "get create update configmaps @locks", "create events @locks"],
  },
  "the filter on the metrics endpoint": {
    main: managed(
      `Metrics: metricsserver.Options{BindAddress: ":8443", FilterProvider: filters.WithAuthenticationAndAuthorization}`,
      "",
    ),
    needs: ["create tokenreviews", "create subjectaccessreviews"],
  },
});
