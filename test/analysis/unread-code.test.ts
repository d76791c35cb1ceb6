// What code that is not read may have changed is not known, and must not be taken for a default.
import { testOperators } from "./operator.ts";

const POD = "c.Create(ctx, &corev1.Pod{})";
const imports = { lib: "example.org/lib", maps: "maps" };

const listing = (before: string, options: string, needs: string[]) => ({
  imports,
  main: `${before}
    mgr, _ := ctrl.NewManager(cfg, ${options})
    mgr.GetClient().List(ctx, &corev1.PodList{})`,
  needs,
});

testOperators({
  "manager options that a library fills": listing("o := ctrl.Options{}; lib.Configure(&o)", "o", ["list watch pods"]),
  "a part of them": listing("o := ctrl.Options{}; lib.Configure(&o.Cache)", "o", ["list watch pods"]),
  "options that a library only reads": listing("o := ctrl.Options{}; lib.Show(o)", "o", ["list watch pods @all"]),
  "namespaces that are copied in": listing(
    "names := map[string]cache.Config{}; maps.Copy(names, lib.Namespaces())",
    "ctrl.Options{Cache: cache.Options{DefaultNamespaces: names}}",
    ["list watch pods"],
  ),
  "a library's own cache": listing("", "ctrl.Options{NewCache: lib.NewCache}", ["list watch pods"]),
  "a library's own client": listing("", "ctrl.Options{NewClient: lib.NewClient}", ["list pods"]),
  "list options that other options are applied to": {
    main: `options := &client.ListOptions{}; client.InNamespace("shop").ApplyToList(options)
      c.List(ctx, &corev1.PodList{}, options)`,
    needs: ["list pods"],
  },
  "list options of the project's own": {
    go: `type within string
      func (w within) ApplyToList(o *client.ListOptions) { o.Namespace = string(w) }
      type few struct{}
      func (few) ApplyToList(o *client.ListOptions) { o.Limit = 3 }`,
    main: 'c.List(ctx, &corev1.PodList{}, within("shop")); c.List(ctx, &corev1.SecretList{}, few{})',
    needs: ["list pods", "list secrets @all"],
  },
  "a variable that the program sets itself": {
    main: `os.Setenv("PODS", "true"); if os.Getenv("PODS") == "true" { ${POD} }`,
    needs: ["create pods (unsure)"],
  },
  "a variable that carries run-time data": {
    main: `os.Setenv("USER", <-make(chan string)); if os.Getenv("USER") != "" { ${POD} }`,
    needs: ["create pods"],
  },
  "a flag that the program sets itself": {
    main: `pods := flag.Bool("pods", false, ""); flag.Set("pods", "true"); if *pods { ${POD} }`,
    needs: ["create pods (unsure)"],
  },
  "settings that a library keeps": {
    imports,
    main: `if lib.Config().GetBool("pods") { ${POD} }
      if lib.Features.Jobs { c.Create(ctx, &batchv1.Job{}) }
      if lib.NewLimiter().Allow() { c.Create(ctx, &corev1.Secret{}) }`,
    needs: ["create pods (unsure)", "create jobs (unsure)", "create secrets"],
  },
  "the log level, the whole environment and the program's name": {
    imports: { klog: "k8s.io/klog/v2" },
    main: `if klog.V(6).Enabled() { ${POD} }
      for _, pair := range os.Environ() { if strings.HasPrefix(pair, "JOB_") { c.Create(ctx, &batchv1.Job{}) } }
      if strings.HasSuffix(os.Args[0], "/migrate") { c.Create(ctx, &corev1.Secret{}) }`,
    needs: ["create pods (unsure)", "create jobs (unsure)", "create secrets (unsure)"],
  },
  "clients that a library makes for another cluster, or fakes": {
    imports: { ...imports, fake: "sigs.k8s.io/controller-runtime/pkg/client/fake" },
    main: `guest, _ := client.New(lib.WorkloadClusterConfig(), client.Options{}); guest.Create(ctx, &corev1.Pod{})
      fake.NewClientBuilder().Build().Create(ctx, &batchv1.Job{})
      own, _ := client.New(lib.Config(), client.Options{}); own.Create(ctx, &corev1.Secret{})`,
    needs: ["create secrets"],
  },
  "clients that reach a library under other names": {
    imports,
    go: "type deps struct{ client.Client }",
    main: `api := c; lib.Run(api)
      lib.Run(cs.CoreV1().Pods("shop"))
      lib.Run(dyn)
      lib.Run(informers.NewSharedInformerFactory(cs, 0))
      lib.Run(&deps{c})
      lib.NewHelper().Apply(ctx, c)
      for _, setUp := range lib.Controllers { setUp(c) }`,
    needs: Array(7).fill("?"),
  },
  "what a client gives that is no client": {
    imports,
    main: `mgr, _ := ctrl.NewManager(cfg, ctrl.Options{})
      _, err := kubernetes.NewForConfig(cfg)
      lib.Run(err, mgr.GetScheme(), c.RESTMapper(), cs.Discovery(), cfg.Host, mgr.GetControllerOptions())`,
    needs: [],
  },
  "Helm and kubectl": {
    imports: { action: "helm.sh/helm/v3/pkg/action", exec: "os/exec" },
    main: `action.NewInstall(&action.Configuration{}).Run(nil, nil)
      exec.CommandContext(ctx, "/usr/bin/kubectl", "apply").Run()
      exec.Command("tar", "x").Run()`,
    needs: ["?", "?"],
  },
});
