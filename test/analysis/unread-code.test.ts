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
  "a flag that the program sets itself": {
    main: `pods := flag.Bool("pods", false, ""); flag.Set("pods", "true"); if *pods { ${POD} }`,
    needs: ["create pods (unsure)"],
  },
});
