// Shared code serves several kinds. Each must get its own verbs, and not those of the others.
import { testOperators } from "./operator.ts";

const PARAMS = "ctx context.Context, c client.Client, object client.Object";
const CALLERS = "apply(ctx, c, &batchv1.Job{}, true); apply(ctx, c, &corev1.Secret{}, false)";
const ROW = `type row struct{ object client.Object; expires bool }
  func (r *row) sweep(ctx context.Context, c client.Client) { if r.expires { c.Delete(ctx, r.object) } }`;
const ROWS = "{{&batchv1.Job{}, true}, {&corev1.Secret{}, false}}";
const needs = ["delete jobs"];

testOperators({
  "functional options that differ by caller": {
    go: `type settings struct{ recreates bool }
      func recreate(s *settings) { s.recreates = true }
      func apply(ctx context.Context, c client.Client, object client.Object, options ...func(*settings)) {
        chosen := &settings{}
        for _, option := range options { option(chosen) }
        if chosen.recreates { c.Delete(ctx, object) }
        c.Create(ctx, object)
      }`,
    main: "apply(ctx, c, &batchv1.Job{}, recreate); apply(ctx, c, &corev1.Secret{})",
    needs: ["create delete jobs", "create secrets"],
  },
  "an interface that only some builders have": {
    go: `type maker interface{ Object() client.Object }
      type disposable interface{ Dispose() }
      type job struct{}
      func (job) Object() client.Object { return &batchv1.Job{} }
      func (job) Dispose() {}
      type secret struct{}
      func (secret) Object() client.Object { return &corev1.Secret{} }`,
    main: `for _, one := range []maker{job{}, secret{}} {
        if _, ok := one.(disposable); ok { c.Delete(ctx, one.Object()) }
      }`,
    needs: ["delete jobs"],
  },
  "rows that carry out their own verb": {
    go: `type step struct{ object client.Object; verb string }
      func (s step) run(ctx context.Context, c client.Client) {
        if s.verb == "delete" { c.Delete(ctx, s.object) } else { c.Create(ctx, s.object) }
      }`,
    main: `for _, one := range []step{{&batchv1.Job{}, "delete"}, {&corev1.Secret{}, "create"}} { one.run(ctx, c) }`,
    needs: ["delete jobs", "create secrets"],
  },
  "a test of a variable that comes from an argument": {
    go: `func apply(${PARAMS}, expires bool) { isDue := expires && object.GetName() != ""; if isDue { c.Delete(ctx, object) } }`,
    main: CALLERS,
    needs,
  },
  "a test around the closure that makes the request": {
    go: `func apply(${PARAMS}, expires bool) {
        if expires { retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Delete(ctx, object) }) }
      }`,
    main: CALLERS,
    needs,
  },
  "a callback that each caller brings": {
    go: "func apply(object client.Object, send func(client.Object) error) { send(object) }",
    main: `apply(&batchv1.Job{}, func(o client.Object) error { return c.Delete(ctx, o) })
      apply(&corev1.Secret{}, func(o client.Object) error { return c.Create(ctx, o) })`,
    needs: ["delete jobs", "create secrets"],
  },
  "pointers to rows": { go: ROW, main: `for _, one := range []*row${ROWS} { one.sweep(ctx, c) }`, needs },
  "rows by their position": {
    go: ROW,
    main: `rows := []row${ROWS}; for i := range rows { if rows[i].expires { c.Delete(ctx, rows[i].object) } }`,
    needs,
  },
  "an object that is made before its maker is asked": {
    go: `type maker interface{ Object() client.Object; Wanted() bool }
      type job struct{}
      func (job) Object() client.Object { return &batchv1.Job{} }
      func (job) Wanted() bool { return <-make(chan bool) }
      type secret struct{}
      func (secret) Object() client.Object { return &corev1.Secret{} }
      func (secret) Wanted() bool { return true }`,
    main: `for _, one := range []maker{job{}, secret{}} {
        object := one.Object()
        if !one.Wanted() { c.Delete(ctx, object) }
      }`,
    needs,
  },
  "a helper that tests the type": {
    go: "func isJob(object client.Object) bool { _, ok := object.(*batchv1.Job); return ok }",
    main: "for _, one := range []client.Object{&batchv1.Job{}, &corev1.Secret{}} { if isJob(one) { c.Delete(ctx, one) } }",
    needs,
  },
  "two lists that one method fills": {
    go: `type bag struct{ items []client.Object }
      func (b *bag) add(object client.Object) { b.items = append(b.items, object) }`,
    main: `stale, wanted := &bag{}, &bag{}; stale.add(&batchv1.Job{}); wanted.add(&corev1.Secret{})
      for _, one := range stale.items { c.Delete(ctx, one) }
      for _, one := range wanted.items { c.Create(ctx, one) }`,
    needs: ["delete jobs", "create secrets"],
  },
  "two objects that one helper gives their kinds": {
    go: 'func name(u *unstructured.Unstructured, kind string) { u.SetAPIVersion("v1"); u.SetKind(kind) }',
    main: `pod, secret := &unstructured.Unstructured{}, &unstructured.Unstructured{}
      name(pod, "Pod"); name(secret, "Secret"); c.Delete(ctx, pod); c.Create(ctx, secret)`,
    needs: ["delete pods", "create secrets"],
  },
  "a constructor that is called straight from a package's table": {
    go: `var makers = map[string]func() client.Object{
        "job": func() client.Object { return &batchv1.Job{} },
        "secret": func() client.Object { return &corev1.Secret{} },
      }`,
    main: 'c.Delete(ctx, makers["job"]())',
    needs,
  },
});
