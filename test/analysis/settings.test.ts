// Flags, variables and feature gates, as the container sets them.
import { switched, testOperators } from "./operator.ts";

const POD = "c.Create(ctx, &corev1.Pod{})";
const JOB = "c.Create(ctx, &batchv1.Job{})";

testOperators({
  ...switched(
    "a flag's pointer",
    { main: `on := flag.Bool("pods", false, ""); flag.Parse(); if *on { ${POD} }` },
    { args: ["-pods"] },
  ),
  ...switched(
    "a flag that travels through options to a field",
    {
      go: `type options struct{ Pods bool }
        func (o *options) AddFlags(fs *pflag.FlagSet) { fs.BoolVar(&o.Pods, "pods", o.Pods, "") }
        type worker struct{ c client.Client; pods bool }
        func newWorker(c client.Client, o options) *worker { return &worker{c: c, pods: o.Pods} }
        func (w *worker) run(ctx context.Context) { if !w.pods { return }; c := w.c; ${POD} }`,
      main: `o := &options{}; o.AddFlags(pflag.CommandLine); newWorker(c, *o).run(ctx)`,
    },
    { args: ["--pods=true"] },
  ),
  ...switched(
    "a flag that parses itself",
    {
      go: `type mode string
        var settings = struct{ Mode mode }{Mode: "none"}
        type config struct{ Mode mode }
        var current = config{Mode: "none"}`,
      main: `flag.Var(&current.Mode, "mode", ""); switch current.Mode { case "pods": ${POD} }`,
    },
    { args: ["--mode", "pods"] },
  ),
  ...switched("a variable", { main: `if os.Getenv("PODS") == "true" { ${POD} }` }, { env: { PODS: "true" } }),
  ...switched(
    "a variable read by a helper with a default",
    {
      go: `func enabled(name string, fallback bool) bool {
          text, isSet := os.LookupEnv(name)
          if !isSet { return fallback }
          value, err := strconv.ParseBool(text)
          if err != nil { return fallback }
          return value
        }`,
      main: `if enabled("PODS", false) { ${POD} }`,
    },
    { env: { PODS: "1" } },
  ),
  ...switched(
    "a variable read when the program starts",
    {
      go: `var pods bool\nfunc init() { if strings.ToLower(os.Getenv("PODS")) == "yes" { pods = true } }`,
      main: `if pods { ${POD} }`,
    },
    { env: { PODS: "Yes" } },
  ),
  ...switched(
    "a list of controllers",
    {
      main: `names := flag.String("controllers", "jobs", ""); if slices.Contains(strings.Split(*names, ","), "pods") { ${POD} }`,
    },
    { args: ["--controllers=jobs,pods"] },
  ),
  ...switched(
    "a list that is searched by hand",
    {
      go: `func has(list []string, wanted string) bool { for _, item := range list { if item == wanted { return true } }; return false }`,
      main: `names := pflag.StringSlice("controllers", []string{"jobs"}, ""); if has(*names, "pods") { ${POD} }`,
    },
    { args: ["--controllers=pods"] },
  ),
  ...switched(
    "a set of names",
    { main: `names := pflag.StringSlice("controllers", nil, ""); if sets.New(*names...).Has("pods") { ${POD} }` },
    { args: ["--controllers=pods"] },
  ),
  ...switched(
    "a table of constructors",
    {
      go: `func pods(ctx context.Context, c client.Client) { ${POD} }
        func nothing(ctx context.Context, c client.Client) {}`,
      main: `name := flag.String("backend", "nothing", "")
        backends := map[string]func(context.Context, client.Client){"pods": pods, "nothing": nothing}
        backends[*name](ctx, c)`,
    },
    { args: ["--backend=pods"] },
  ),
  ...switched(
    "an implementation that a flag chooses",
    {
      go: `type backend interface{ run(context.Context, client.Client) }
        type pods struct{}
        func (pods) run(ctx context.Context, c client.Client) { ${POD} }
        type idle struct{}
        func (idle) run(context.Context, client.Client) {}
        func choose(name string) backend { if name == "pods" { return pods{} }; return idle{} }`,
      main: `name := flag.String("backend", "", ""); choose(*name).run(ctx, c)`,
    },
    { args: ["--backend=pods"] },
  ),
  ...switched(
    "a part that is nil unless it is switched on",
    {
      go: `type part struct{ c client.Client }
        func (p *part) run(ctx context.Context) { c := p.c; ${POD} }
        type app struct{ part *part }`,
      main: `on := flag.Bool("pods", false, ""); a := &app{}
        if *on { a.part = &part{c} }
        if a.part != nil { a.part.run(ctx) }`,
    },
    { args: ["--pods"] },
  ),
  ...switched(
    "a row of a table that says whether it is on",
    {
      go: `func pods(ctx context.Context, c client.Client) { ${POD} }
        func nothing(ctx context.Context, c client.Client) {}`,
      main: `on := flag.Bool("pods", false, "")
        for _, row := range []struct{ enabled bool; setup func(context.Context, client.Client) }{{*on, pods}, {true, nothing}} {
          if row.enabled { row.setup(ctx, c) }
        }`,
    },
    { args: ["--pods"] },
  ),
  ...switched(
    "a map of controllers, each tested by its name",
    {
      go: `func pods(ctx context.Context, c client.Client) { ${POD} }
        func nothing(ctx context.Context, c client.Client) {}
        var controllers = map[string]func(context.Context, client.Client){"pods": pods, "nothing": nothing}`,
      main: `names := pflag.StringSlice("controllers", []string{"nothing"}, "")
        for name, start := range controllers { if !slices.Contains(*names, name) { continue }; start(ctx, c) }`,
    },
    { args: ["--controllers=nothing,pods"] },
  ),
  ...switched(
    "an object that is appended only when it is on",
    {
      main: `on := flag.Bool("pods", false, ""); var all []client.Object; if *on { all = append(all, &corev1.Pod{}) }; for _, o := range all { c.Create(ctx, o) }`,
    },
    { args: ["--pods"] },
  ),
  ...switched(
    "a feature gate",
    {
      go: `const Pods featuregate.Feature = "Pods"
        var gates = featuregate.NewFeatureGate()
        func init() { gates.Add(map[featuregate.Feature]featuregate.FeatureSpec{Pods: {Default: false}}) }`,
      main: `if gates.Enabled(Pods) { ${POD} }`,
    },
    { args: ["--feature-gates=Other=false,Pods=true"] },
  ),
  ...switched(
    "a struct tag",
    {
      go: 'type settings struct{ Pods bool `env:"PODS" envDefault:"false"` }',
      imports: { env: "github.com/caarlos0/env/v11" },
      main: `var s settings; env.Parse(&s); if s.Pods { ${POD} }`,
    },
    { env: { PODS: "true" } },
  ),
  ...switched(
    "a flag that is read by name through viper",
    { main: `pflag.Bool("pods", false, ""); viper.BindPFlags(pflag.CommandLine); if viper.GetBool("pods") { ${POD} }` },
    { args: ["--pods"] },
  ),
  ...switched(
    "a number",
    { main: `period := flag.Duration("period", 0, ""); if *period > 0 { ${POD} }` },
    { args: ["--period=5m"] },
  ),
  ...switched(
    "a flag that a library defines",
    {
      imports: { config: "k8s.io/component-base/config", options: "k8s.io/component-base/config/options" },
      main: `election := config.LeaderElectionConfiguration{}; options.BindLeaderElectionFlags(&election, pflag.CommandLine); if election.LeaderElect { ${POD} }`,
    },
    { args: ["--leader-elect"] },
  ),
  ...switched(
    "a mode that is refused unless it is allowed",
    {
      go: `func run(ctx context.Context, c client.Client, w *shopv1.Widget, allowed bool) error {
          if w.Spec.Kind == "Pod" && !allowed { return errors.New("pods are off") }
          switch w.Spec.Kind { case "Pod": return ${POD} }
          return nil
        }`,
      main: `allowed := flag.Bool("pods", false, ""); run(ctx, c, &shopv1.Widget{}, *allowed)`,
    },
    { args: ["--pods"] },
  ),
  ...switched(
    "a closure that is made early and called under a flag",
    {
      main: `on := flag.Bool("pods", false, ""); create := func() { ${POD} }; if *on { create() }`,
    },
    { args: ["-pods"] },
  ),
  "a closure that is also handed on runs from there": {
    main: `on := flag.Bool("pods", false, ""); create := func() { ${POD} }; if *on { create() }; wait.Forever(create, 1)`,
    needs: ["create pods"],
  },
  ...switched(
    "a set that only a flag fills",
    {
      go: `type config struct{ kinds sets.Set[string] }
        func newConfig(kinds []string) *config {
          made := &config{}
          if len(kinds) > 0 { made.kinds = sets.New(kinds...) }
          return made
        }`,
      main: `kinds := pflag.StringSlice("kinds", nil, ""); if len(newConfig(*kinds).kinds) > 0 { ${POD} }`,
    },
    { args: ["--kinds=a"] },
  ),
  ...switched(
    "a feature gate of the project's own making, with its default in a table",
    {
      go: `const Pods = "Pods"
        type gate struct{ enabled bool }
        type featureGates map[string]gate
        func (f featureGates) Enabled(name string) bool { return lookUp(os.Args, name) || f[name].enabled }
        func lookUp(args []string, name string) bool { return strings.Contains(fmt.Sprint(<-make(chan int)), name) }`,
      main: `gates := featureGates{Pods: gate{enabled: false}}; on := gates.Enabled(Pods); if on { ${POD} }`,
    },
    { args: ["--feature-gates=Pods=true"] },
  ),
  "a feature gate of the project's own making is not known": {
    imports: { features: "example.org/features" },
    main: `if features.IsEnabled("Pods") { ${POD} }; if features.IsEnabled("Jobs") { ${JOB} }`,
    args: ["--features=Jobs=true"],
    needs: ["create pods (unsure)", "create jobs"],
  },
  "a variable from a Secret is not known": {
    main: `if os.Getenv("PODS") == "true" { ${POD} }`,
    env: { PODS: null },
    needs: ["create pods (unsure)"],
  },
  "a configuration file is not known": {
    go: 'type rules struct{ Pods bool `json:"pods"` }\nfunc loadConfig(path string) *rules { text, _ := os.ReadFile(path); r := &rules{}; yaml.Unmarshal(text, r); return r }',
    main: `if loadConfig("/etc/rules").Pods { ${POD} }`,
    needs: ["create pods (unsure)"],
  },
  "a report on a configuration is none": {
    go: 'type ConfigReport struct{ Stale bool `json:"stale"` }',
    main: `report := ConfigReport{}; if report.Stale { ${POD} }`,
    needs: ["create pods"],
  },
  ...Object.fromEntries(
    Object.entries({
      "a bit mask": `mask := Reads; if *on { mask |= Writes }; if mask&Writes != 0 { ${POD} }; if mask&Reads != 0 { ${JOB} }`,
      "a count": `count := 0; if *on { count++ }; if count > 0 { ${POD} }; count++; if count > 0 { ${JOB} }`,
      "a string that grows": `modes := ""; if *on { modes += "pods" }; if modes != "" { ${POD} }; ${JOB}`,
      "the bound of a loop": `for i := 0; i < *workers; i++ { ${POD} }; for i := 0; i <= *workers; i++ { ${JOB} }`,
      "the condition of a loop": `for *on { ${POD} }; for tries := 0; tries < 3; tries++ { if tries > 1 { ${JOB} } }`,
    }).map(([way, statements]) => [
      `a setting that acts through ${way}`,
      {
        go: "const (Reads = 1 << iota; Writes)",
        main: `on := flag.Bool("on", false, ""); workers := flag.Int("workers", 0, ""); flag.Parse(); ${statements}`,
        needs: ["create jobs", "create pods (off)"],
      },
    ]),
  ),
  "a count that a goto or a closure repeats may be anything": {
    main: `tries := 0\nagain:\n tries++; if tries > 2 { ${POD} }; if len(os.Environ()) > 0 { goto again }
      calls := 0; wait.Forever(func() { calls++; if calls > 2 { ${JOB} } }, time.Second)`,
    needs: ["create jobs", "create pods"],
  },
  "--version is no way to run a program": {
    main: `version := flag.Bool("version", false, ""); flag.Parse(); if *version { ${JOB}; return }; ${POD}`,
    needs: ["create pods"],
  },
  "unless a container does pass it": {
    main: `version := flag.Bool("version", false, ""); flag.Parse(); if *version { ${JOB}; return }; ${POD}`,
    args: ["--version"],
    needs: ["create jobs", "create pods (off)"],
  },
  "with one dash too": {
    main: `version := flag.Bool("version", false, ""); flag.Parse(); if *version { ${JOB}; return }; ${POD}`,
    args: ["-version"],
    needs: ["create jobs", "create pods (off)"],
  },
  "a field of a custom resource is no guard": {
    reconcile: `if widget.Spec.Exposed { r.Create(ctx, &corev1.Service{}) }`,
    needs: ["create services"],
  },
  "nor is a helper that is asked about one": {
    go: "func isExposed(w *shopv1.Widget) bool { return w.Spec.Exposed }",
    reconcile: `if isExposed(widget) { r.Create(ctx, &corev1.Service{}) }`,
    needs: ["create services"],
  },
  ...Object.fromEntries(
    Object.entries({
      "a variable of the package": "return *services && w.Spec.Exposed",
      "another helper": "return servicesOn() && w.Spec.Exposed",
      "a closure": "check := func() bool { return *services }; return check()",
      "the environment": 'return os.Getenv("SERVICES") != ""',
    }).map(([way, body]) => [
      `unless that helper also looks at a setting, through ${way}`,
      {
        go: `var services = flag.Bool("services", false, "")
          func servicesOn() bool { return *services }
          func isExposed(w *shopv1.Widget) bool { ${body} }`,
        reconcile: `if isExposed(widget) { r.Create(ctx, &corev1.Service{}) }`,
        needs: ["create services (off)"],
      },
    ]),
  ),
  "or is given one": {
    go: `var every = flag.Duration("every", 0, "")
      func isDue(w *shopv1.Widget, every time.Duration) bool { return every > 0 && w.Spec.Exposed }`,
    reconcile: `if isDue(widget, *every) { r.Create(ctx, &corev1.Service{}) }`,
    needs: ["create services (off)"],
  },
  "a constant argument rules out a branch": {
    go: `func sync(ctx context.Context, c client.Client, prune bool) { ${JOB}; if prune { c.Delete(ctx, &batchv1.Job{}) } }`,
    main: `sync(ctx, c, false)`,
    needs: ["create jobs"],
  },
  "code that first asks whether it may": {
    go: `func may(ctx context.Context, cs kubernetes.Interface) bool {
        review, err := cs.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{}, metav1.CreateOptions{})
        return err == nil && review.Status.Allowed
      }`,
    main: `if may(ctx, cs) { ${POD} }`,
    needs: ["create selfsubjectaccessreviews", "create pods (unsure)"],
  },
  "code that expects a refusal": {
    main: `if err := ${POD}; apierrors.IsForbidden(err) { return }`,
    needs: ["create pods (doubt)"],
  },
  "a mode that ends the process when it is done": {
    main: `migrate := flag.Bool("migrate", false, ""); if *migrate { ${JOB}; os.Exit(0) }; ${POD}`,
    args: ["--migrate"],
    needs: ["create jobs", "create pods (off)"],
  },
  "only the subcommand that the arguments choose": {
    go: `func serve(ctx context.Context, c client.Client) *cobra.Command { return &cobra.Command{Use: "serve", Run: func(*cobra.Command, []string) { ${POD} }} }
      func migrate(ctx context.Context, c client.Client) *cobra.Command { return &cobra.Command{Use: "migrate", Run: func(*cobra.Command, []string) { ${JOB} }} }`,
    main: `root := &cobra.Command{Use: "operator"}; root.AddCommand(serve(ctx, c), migrate(ctx, c)); root.Execute()`,
    args: ["serve"],
    needs: ["create pods"],
  },
  "the root command's own action, when no subcommand is named": {
    main: `root := &cobra.Command{Use: "operator", Run: func(*cobra.Command, []string) { ${POD} }}
      root.AddCommand(&cobra.Command{Use: "migrate", Run: func(*cobra.Command, []string) { ${JOB} }}); root.Execute()`,
    args: ["--verbose"],
    needs: ["create pods"],
  },
  "but not when one is": {
    main: `root := &cobra.Command{Use: "operator", Run: func(*cobra.Command, []string) { ${POD} }}
      root.AddCommand(&cobra.Command{Use: "migrate", Run: func(*cobra.Command, []string) { ${JOB} }}); root.Execute()`,
    args: ["migrate"],
    needs: ["create jobs"],
  },
  "subcommands that an action sets up": {
    go: `func run(ctx context.Context, c client.Client) { root := &cobra.Command{Use: "operator"}
      root.AddCommand(&cobra.Command{Use: "serve", Run: func(*cobra.Command, []string) { ${POD} }}, &cobra.Command{Use: "migrate", Run: func(*cobra.Command, []string) { ${JOB} }})
      root.Execute() }`,
    imports: { cli: "github.com/urfave/cli/v2" },
    main: `app := &cli.App{Name: "serve", Action: func(*cli.Context) error { run(ctx, c); return nil }}; app.Run(os.Args)`,
    args: ["serve"],
    needs: ["create pods"],
  },
  "subcommands kept in variables": {
    go: `var c client.Client
      var ctx context.Context
      var root = &cobra.Command{Use: "operator"}
      var serve = &cobra.Command{Use: "serve", Run: func(*cobra.Command, []string) { ${POD} }}
      var migrate = &cobra.Command{Use: "migrate", Run: func(*cobra.Command, []string) { ${JOB} }}
      func init() { root.AddCommand(serve, migrate) }
      func main() { c, _ = client.New(ctrl.GetConfigOrDie(), client.Options{}); root.Execute() }`,
    args: ["migrate"],
    needs: ["create jobs"],
  },
  "kingpin's subcommands": {
    imports: { kingpin: "github.com/alecthomas/kingpin/v2" },
    main: `app := kingpin.New("operator", ""); serve := app.Command("serve", ""); migrate := app.Command("migrate", "").Hidden()
      switch kingpin.MustParse(app.Parse(os.Args[1:])) { case serve.FullCommand(): ${POD}; case migrate.FullCommand(): ${JOB} }`,
    args: ["serve", "--debug"],
    needs: ["create pods"],
  },
  "kong's subcommands": {
    imports: { kong: "github.com/alecthomas/kong" },
    go: `type serve struct{}
      func (s *serve) Run(ctx context.Context, c client.Client) { ${POD} }
      type migrate struct{}
      func (m *migrate) Run(ctx context.Context, c client.Client) { ${JOB} }
      type commands struct { Serve serve \`cmd:""\`; Migrate migrate \`cmd:""\` }`,
    main: `kong.Parse(&commands{}).Run(ctx, c)`,
    args: ["serve"],
    needs: ["create pods"],
  },
  "a subcommand that is told from the arguments by hand": {
    main: `switch os.Args[1] { case "serve": ${POD}; case "migrate": ${JOB} }`,
    args: ["serve"],
    needs: ["create pods"],
  },
  "a subcommand that is not there, since a flag comes first": {
    main: `if len(os.Args) > 1 && os.Args[1] == "migrate" { ${JOB}; return }; ${POD}`,
    args: ["--verbose"],
    needs: ["create pods"],
  },
  "flags that are looked for by hand": {
    main: `if slices.Contains(os.Args, "--pods") { ${POD} }
      for _, word := range os.Args[1:] { if word == "--jobs" { ${JOB} } }`,
    args: ["--pods"],
    needs: ["create pods"],
  },
  "code for other systems, and for tests": {
    imports: { goruntime: "runtime", testing: "testing" },
    main: `if goruntime.GOOS == "windows" || testing.Testing() { ${JOB} }; ${POD}`,
    needs: ["create pods"],
  },
  "a subcommand that is told from what the flags leave": {
    main: `flag.Parse(); if flag.Arg(0) == "migrate" { ${JOB}; return }; ${POD}`,
    needs: ["create pods"],
  },
  "a string that doubles again and again": {
    main: `s0 := "ab"\n${Array.from({ length: 60 }, (_, i) => `s${i + 1} := s${i} + s${i}`).join("\n")}\ncs.CoreV1().Pods(s60).Delete(ctx, s60, metav1.DeleteOptions{})`,
    needs: ["delete pods"],
  },
});
