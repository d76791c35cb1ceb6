// Ways in which Go code keeps a setting, a function or a list of objects.
import { switched, testOperators } from "./operator.ts";

const POD = "c.Create(ctx, &corev1.Pod{})";
const FLAG = `on := flag.Bool("pods", false, "")`;
const ON = { args: ["-pods"] };
const imports = {
  lo: "github.com/samber/lo",
  env: "k8s.io/utils/env",
  atomic: "sync/atomic",
  iter: "iter",
  grpc: "google.golang.org/grpc",
  csi: "github.com/container-storage-interface/spec/lib/go/csi",
};

testOperators({
  ...switched(
    "a function that a helper calls on a condition",
    { go: "func when(ok bool, run func()) { if ok { run() } }", main: `${FLAG}; when(*on, func() { ${POD} })` },
    ON,
  ),
  "a function that a helper calls on a condition, and else hands on": {
    go: "func start(once bool, run func()) { if once { run() } else { wait.Forever(run, 1) } }",
    main: `${FLAG}; start(*on, func() { ${POD} })`,
    needs: ["create pods"],
  },
  ...switched(
    "a closure that is handed on under a flag",
    { main: `${FLAG}; run := func() { ${POD} }; if *on { wait.Forever(run, 1) }` },
    ON,
  ),
  ...switched(
    "a controller that registers itself by name",
    {
      go: `type entry struct{ name string; start func(context.Context, client.Client) }
        var entries []entry
        func register(one entry) { entries = append(entries, one) }
        func pods(ctx context.Context, c client.Client) { ${POD} }
        func idle(context.Context, client.Client) {}
        func init() { register(entry{name: "pods", start: pods}); register(entry{name: "idle", start: idle}) }`,
      main: `chosen := flag.String("run", "idle", "")
        for _, one := range entries { if one.name == *chosen { one.start(ctx, c) } }`,
    },
    { args: ["-run=pods"] },
  ),
  ...switched(
    "a flag that calls a function",
    { main: `var on bool; flag.BoolFunc("pods", "", func(string) error { on = true; return nil }); if on { ${POD} }` },
    ON,
  ),
  ...switched(
    "a flag that is looked up on the command line's set",
    { main: `pflag.Bool("pods", false, ""); if on, _ := pflag.CommandLine.GetBool("pods"); on { ${POD} }` },
    { args: ["--pods"] },
  ),
  ...switched(
    "a variable that a library reads",
    { imports, main: `if on, _ := env.GetBool("PODS", false); on { ${POD} }` },
    { env: { PODS: "true" } },
  ),
  ...switched(
    "a variable that is read once",
    { go: `var on = sync.OnceValue(func() bool { return os.Getenv("PODS") != "" })`, main: `if on() { ${POD} }` },
    { env: { PODS: "1" } },
  ),
  ...switched(
    "a flag in an atomic variable",
    { imports, go: "var pods atomic.Bool", main: `${FLAG}; pods.Store(*on); if pods.Load() { ${POD} }` },
    ON,
  ),
  "an atomic variable that the program sets by itself": {
    imports,
    go: "var ready atomic.Bool",
    main: `ready.Store(false); ready.CompareAndSwap(false, true); if ready.Load() { ${POD} }`,
    needs: ["create pods"],
  },
  ...switched(
    "a period",
    { main: `every := flag.Duration("every", time.Minute, ""); if *every > 90*time.Second { ${POD} }` },
    { args: ["-every=1m31s"] },
  ),
  ...switched(
    "a count",
    { main: `count := flag.Int("count", 0, ""); for range *count { ${POD} }` },
    { args: ["-count=2"] },
  ),
  ...switched("a wait without end", { main: `${FLAG}; if !*on { select {} }; ${POD}` }, ON),
  ...switched(
    "a set that is filled in a loop",
    {
      main: `names := pflag.StringSlice("run", nil, ""); chosen := sets.New[string]()
        for _, name := range *names { chosen.Insert(name) }
        if chosen.Has("pods") { ${POD} }`,
    },
    { args: ["--run=jobs,pods"] },
  ),
  ...switched(
    "a key that a map has only without a flag",
    { main: `${FLAG}; skip := map[string]bool{}; if !*on { skip["pods"] = true }; if !skip["pods"] { ${POD} }` },
    ON,
  ),
  "a key that a map has only in some runs": {
    reconcile: `skip := map[string]bool{}; if widget.Spec.Exposed { skip["pods"] = true }
      if !skip["pods"] { r.Create(ctx, &corev1.Pod{}) }`,
    needs: ["create pods"],
  },
  "a field that is set one way if a call works, and another if it fails": {
    go: `type worker struct{ hasPods bool }
      func newWorker(c client.Client) *worker {
        made := &worker{}
        if _, err := c.RESTMapper().KindFor(schema.GroupVersionResource{}); err == nil { made.hasPods = true } else { made.hasPods = false }
        return made
      }`,
    main: `if newWorker(c).hasPods { ${POD} }`,
    needs: ["create pods"],
  },
  "a struct that another is copied into": {
    go: `type result struct{ done bool }
      func finish(into *result) { made := &result{}; made.done = true; *into = *made }`,
    main: `var outcome result; finish(&outcome); if outcome.done { ${POD} }`,
    needs: ["create pods"],
  },
  "a configuration that generated code converts": {
    imports: { policy: "example.com/operator/policy" },
    files: { "policy/types.go": "type Policy struct{ Pods bool }", "policy/zz_generated.deepcopy.go": "" },
    main: `internal := &policy.Policy{}; scheme.Scheme.Convert(os.Args, internal, nil); if internal.Pods { ${POD} }`,
    needs: ["create pods (unsure)"],
  },
  "a struct that a helper decodes": {
    go: `type plan struct{ Pods bool }
      type rule struct{ Jobs bool }
      func fill(into any) { json.Unmarshal(nil, into) }
      func load[T any]() (made T) { yaml.Unmarshal(nil, &made); return made }`,
    main: `var one plan; fill(&one); if one.Pods { ${POD} }
      if load[rule]().Jobs { c.Create(ctx, &batchv1.Job{}) }`,
    needs: ["create pods", "create jobs"],
  },
  "a write through a pointer to a variable": {
    main: `isReady := false; at := &isReady; *at = true; if isReady { ${POD} }`,
    needs: ["create pods"],
  },
  "a list that its own method fills": {
    go: `type faults []string
      func (f *faults) add(fault string) { *f = append(*f, fault) }`,
    main: `var found faults; found.add("late"); if found != nil { ${POD} }`,
    needs: ["create pods"],
  },
  "a result that a deferred closure changes": {
    go: "func hasFailed() (failed bool) { defer func() { failed = recover() != nil }(); return false }",
    main: `if hasFailed() { ${POD} }`,
    needs: ["create pods"],
  },
  "keys that a map may lack": {
    main: `states := map[string]string{}; tries := map[string]int{}
      states[<-make(chan string)] = "done"; tries[<-make(chan string)] = 1
      if states["shop"] == "" { ${POD} }
      if count := tries["shop"]; count == 0 { c.Create(ctx, &batchv1.Job{}) }`,
    needs: ["create pods", "create jobs"],
  },
  "a variable that the build sets": {
    go: 'var edition, channel = "free", "stable"',
    files: { Makefile: "build:\n\tgo build -ldflags \"-X '$(PKG).edition=$(EDITION)'\"\n" },
    main: `if edition == "full" { ${POD} }
      if channel == "beta" { c.Create(ctx, &batchv1.Job{}) }`,
    needs: ["create pods (unsure)"],
  },
  "a job that is given to what an unknown library made": {
    imports: { cron: "example.org/cron" },
    go: `type sweep struct{ c client.Client }
      func (s sweep) Run() { s.c.Create(context.TODO(), &corev1.Pod{}) }`,
    main: 'runner := cron.New(); runner.AddJob("@daily", sweep{c})',
    needs: ["create pods (unsure)"],
  },
  "a second cluster object for the same cluster": {
    main: "second, _ := cluster.New(cfg); second.GetClient().Get(ctx, client.ObjectKey{}, &corev1.Pod{})",
    needs: ["list watch pods @all"],
  },
  "an owner reference whose blocking is switched off afterwards": {
    reconcile: `pod := &corev1.Pod{}
      ctrl.SetControllerReference(widget, pod, nil)
      pod.OwnerReferences[0].BlockOwnerDeletion = ptr.To(false)
      r.Create(ctx, pod)`,
    needs: ["create pods"],
  },
  "a copy of the configuration with another's token": {
    main: `other := rest.CopyConfig(cfg); other.BearerToken = <-make(chan string)
      user, _ := client.New(other, client.Options{}); user.Create(ctx, &corev1.Pod{})`,
    needs: [],
  },
  "an impersonation that no flag asks for": {
    main: `as := flag.String("as", "", ""); config := ctrl.GetConfigOrDie()
      if *as != "" { config.Impersonate = rest.ImpersonationConfig{UserName: *as} }
      own, _ := client.New(config, client.Options{}); own.Create(ctx, &corev1.Pod{})`,
    needs: ["create pods"],
  },
  ...switched(
    "a controller that is deleted from its table",
    {
      main: `pods := flag.Bool("pods", false, "")
        starters := map[string]func(){"pods": func() { ${POD} }, "idle": func() {}}
        if !*pods { delete(starters, "pods") }
        for _, start := range starters { start() }`,
    },
    { args: ["--pods"] },
  ),
  ...switched(
    "a method that does nothing on nil",
    {
      go: `type sweeper struct{ c client.Client }
        func (s *sweeper) sweep(ctx context.Context) { if s == nil { return }; s.${POD} }`,
      main: `pods := flag.Bool("pods", false, ""); var s *sweeper; if *pods { s = &sweeper{c} }; s.sweep(ctx)`,
    },
    { args: ["--pods"] },
  ),
  "things that are made in any case, and started by a flag": {
    main: `on := flag.Bool("on", false, "")
      mgr, _ := ctrl.NewManager(cfg, ctrl.Options{})
      pods := coreinformers.NewPodInformer(cs, "shop", 0, nil)
      nodes := source.Kind(mgr.GetCache(), &corev1.Node{}, nil)
      secrets := coreinformers.NewSecretInformer(cs, "shop", 0, nil)
      lock, _ := resourcelock.New("leases", "shop", "lock", cs.CoreV1(), cs.CoordinationV1(), resourcelock.ResourceLockConfig{})
      election := leaderelection.LeaderElectionConfig{Lock: lock}
      if *on {
        go pods.Run(nil)
        ctrl.NewControllerManagedBy(mgr).WatchesRawSource(nodes)
        leaderelection.RunOrDie(ctx, election)
      }
      secrets.Run(nil)`,
    needs: [
      "list watch pods @shop (off)",
      "list watch nodes (off)",
      "get create update leases @shop (off)",
      "list watch secrets @shop",
    ],
  },
  "a controller that is built in any case, and watches more with a flag": {
    main: `on := flag.Bool("on", false, "")
      mgr, _ := ctrl.NewManager(cfg, ctrl.Options{})
      built, _ := ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Build(nil)
      if *on { built.Watch(source.Kind(mgr.GetCache(), &corev1.Node{}, nil)) }`,
    needs: ["list watch pods @all", "list watch nodes (off)"],
  },
  "an owned object that is created only with a flag": {
    go: 'var pods = flag.Bool("pods", false, "")',
    reconcile: "pod := &corev1.Pod{}; ctrl.SetControllerReference(widget, pod, nil); if *pods { r.Create(ctx, pod) }",
    needs: ["create pods (off)", "update widgets/finalizers (off)"],
  },
  ...switched(
    "a plugin that registers itself under a name",
    {
      go: `var plugins = map[string]func(context.Context, client.Client){}
        func register(name string, start func(context.Context, client.Client)) { plugins[name] = start }
        func init() { register("idle", idle); register("pods", pods) }
        func idle(context.Context, client.Client) {}
        func pods(ctx context.Context, c client.Client) { ${POD} }`,
      main: 'plugins[*flag.String("plugin", "idle", "")](ctx, c)',
    },
    { args: ["--plugin=pods"] },
  ),
  ...switched(
    "a list that takes one controller out of all",
    {
      go: `func isOn(name string, list []string) bool {
          hasStar := false
          for _, one := range list {
            if one == name { return true }
            if one == "-"+name { return false }
            if one == "*" { hasStar = true }
          }
          return hasStar
        }`,
      main: `if isOn("pods", strings.Split(*flag.String("controllers", "*,-pods", ""), ",")) { ${POD} }`,
    },
    { args: ["--controllers=*"] },
  ),
  ...switched(
    "a hook that is kept in a struct",
    {
      go: "type hooks struct{ after func() }",
      main: `some := hooks{after: func() { ${POD} }}; if *flag.Bool("pods", false, "") { some.after() }`,
    },
    { args: ["--pods"] },
  ),
  ...switched(
    "a mode that ends in log.Fatal",
    {
      imports: { log: "log" },
      go: "func serve() error { return nil }",
      main: `if *flag.String("mode", "serve", "") == "serve" { log.Fatal(serve()) }; ${POD}`,
    },
    { args: ["--mode=pods"] },
  ),
  "files that are decoded, whatever their types are called": {
    go: 'type plan struct{ Pods bool `json:"pods"` }',
    main: `text, _ := os.ReadFile("/etc/plan.json")
      var one plan; json.Unmarshal(text, &one); if one.Pods { ${POD} }
      var all map[string]bool; json.Unmarshal(text, &all); if all["jobs"] { c.Create(ctx, &batchv1.Job{}) }`,
    needs: ["create pods (unsure)", "create jobs (unsure)"],
  },
  "flags that are bound from a table": {
    go: "type switches struct{ pods bool }",
    main: `chosen := &switches{}
      for name, at := range map[string]*bool{"pods": &chosen.pods} { flag.BoolVar(at, name, false, "") }
      if chosen.pods { ${POD} }`,
    args: ["--pods"],
    needs: ["create pods (unsure)"],
  },
  "a cache that the manager injects": {
    runtime: "0.13.0",
    go: `type hook struct{}
      func (h *hook) InjectCache(informers cache.Cache) error {
        return informers.List(context.TODO(), &corev1.PodList{})
      }`,
    main: "mgr, _ := ctrl.NewManager(cfg, ctrl.Options{}); mgr.SetFields(&hook{})",
    needs: ["list watch pods @all"],
  },
  "namespaces that an iterator splits": {
    main: `namespaces := map[string]cache.Config{}
      for name := range strings.SplitSeq(os.Getenv("NAMESPACES"), ",") { namespaces[name] = cache.Config{} }
      mgr, _ := ctrl.NewManager(cfg, ctrl.Options{Cache: cache.Options{DefaultNamespaces: namespaces}})
      mgr.GetClient().List(ctx, &corev1.PodList{})`,
    env: { NAMESPACES: "a,b" },
    needs: ["list watch pods @a", "list watch pods @b"],
  },
  "objects from iterators": {
    imports,
    go: `func jobs() iter.Seq[client.Object] { return func(yield func(client.Object) bool) { yield(&batchv1.Job{}) } }`,
    main: `for job := range jobs() { c.Create(ctx, job) }
      for pod := range slices.Values([]client.Object{&corev1.Pod{}}) { c.Update(ctx, pod) }
      for _, node := range slices.Backward([]client.Object{&corev1.Node{}}) { c.Delete(ctx, node) }`,
    needs: ["create jobs", "update pods", "delete nodes"],
  },
  "objects that helpers pass on": {
    imports,
    main: `jobs := lo.Map(os.Args, func(string, int) client.Object { return &batchv1.Job{} })
      lo.ForEach(lo.Filter(jobs, nil), func(job client.Object, _ int) { c.Create(ctx, job) })
      meta.EachListItem(&corev1.PodList{}, func(pod runtime.Object) error { return c.Delete(ctx, pod.(client.Object)) })`,
    needs: ["create jobs", "delete pods"],
  },
  "a manager that a helper unwraps": {
    imports,
    main: "lo.Must(ctrl.NewManager(cfg, ctrl.Options{})).GetClient().List(ctx, &corev1.PodList{})",
    needs: ["list watch pods @all"],
  },
  "a cached client that stands in only where tests give no live one": {
    reconcile: `var reader client.Reader = r.Client
      if r.Live != nil { reader = r.Live }
      reader.Get(ctx, req.NamespacedName, &corev1.Secret{})`,
    needs: ["get secrets"],
  },
  "a refusal that a helper tests for": {
    go: "func isDenied(err error) bool { return apierrors.IsForbidden(err) }",
    main: "if err := c.List(ctx, &corev1.NodeList{}); isDenied(err) { return }",
    needs: ["list nodes (doubt)"],
  },
  "a gRPC service": {
    imports,
    go: `type driver struct{ c client.Client }
      func (d *driver) CreateVolume(ctx context.Context, _ *csi.CreateVolumeRequest) (*csi.CreateVolumeResponse, error) {
        return nil, d.c.List(ctx, &corev1.NodeList{})
      }`,
    main: "csi.RegisterControllerServer(grpc.NewServer(), &driver{c})",
    needs: ["list nodes"],
  },
});
