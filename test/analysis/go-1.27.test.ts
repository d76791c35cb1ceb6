import { switched, testOperators } from "./operator.ts";

const POD = "c.Create(ctx, &corev1.Pod{})";
const FLAG = 'on := flag.Bool("on", false, ""); flag.Parse();';
const STORE = `type Store struct{ c client.Client }
func (s Store) Drop[T any, P interface{ *T; client.Object }](ctx context.Context) { s.c.Delete(ctx, P(new(T))) }
func (s Store) Make[T client.Object](ctx context.Context, object T) T { s.c.Create(ctx, object); return object }`;
const NESTED = `type Switches struct{ On bool }
type Common struct{ Switches; Writer client.Client }
type Job struct{ Common; Tries int }
func (j *Job) run(ctx context.Context) { if j.On { j.Writer.Create(ctx, &corev1.Pod{}) } }`;

testOperators({
  "a generic method, with its type written": {
    go: STORE,
    main: "s := Store{c}; s.Drop[corev1.Secret](ctx); s.Drop[appsv1.Deployment, *appsv1.Deployment](ctx)",
    needs: ["delete deployments", "delete secrets"],
  },
  "a generic method, with its type inferred": {
    go: STORE,
    main: "s := Store{c}; c.Update(ctx, s.Make(ctx, &corev1.Service{}))",
    needs: ["create update services"],
  },
  "a generic method of a generic type": {
    go: `type Pair[A any] struct{ c client.Client }
    func (p Pair[A]) Swap[B any](ctx context.Context) {
      p.c.Delete(ctx, any(new(A)).(client.Object)); p.c.Create(ctx, any(new(B)).(client.Object))
    }`,
    main: "Pair[corev1.Secret]{c}.Swap[corev1.ConfigMap](ctx)",
    needs: ["create configmaps", "delete secrets"],
  },

  ...switched(
    "a literal that sets promoted fields",
    { go: NESTED, main: `${FLAG} (&Job{On: *on, Writer: c, Tries: 3}).run(ctx)` },
    { args: ["--on"] },
  ),
  "a key that an embedded struct has too": {
    go: "type Inner struct{ On bool }\ntype Outer struct{ Inner; On bool }",
    main: `${FLAG} o := Outer{On: !*on}; if o.Inner.On { ${POD} }; if o.On { c.Delete(ctx, &corev1.Secret{}) }`,
    needs: ["delete secrets"],
  },
  "a promoted namespace": {
    main: `c.Create(ctx, &corev1.Pod{Name: "a", Namespace: "one"})
      c.Delete(ctx, &shopv1.Widget{Name: "b", Namespace: "two"})`,
    needs: ["create pods @one", "delete widgets @two"],
  },
  "a promoted certificate, which is another identity": {
    main: `cert, _ := os.ReadFile("/certs/other"); other := &rest.Config{Host: "other", CertData: cert}
      kubernetes.NewForConfigOrDie(other).CoreV1().Secrets("a").List(ctx, metav1.ListOptions{}); ${POD}`,
    needs: ["create pods"],
  },
});
