import { switched, testOperators } from "./operator.ts";

const POD = "c.Create(ctx, &corev1.Pod{})";
const FLAG = 'on := flag.Bool("on", false, ""); flag.Parse();';
const DATA = "ctx.Err() != nil";
const imports = { feeder: "example.org/feeder" };

const byFlag = (name, main, go = "") => switched(name, { go, main: `${FLAG} ${main}` }, { args: ["--on"] });
const despiteFlag = (name, main, go = "") => ({
  [name]: { go, imports, main: `${FLAG} ${main}`, needs: ["create pods"] },
});
const withWorker = (rest) => `jobs := make(chan int); go func() { for range jobs { ${POD} } }(); ${rest}`;
const setKind = (kind) => `u.SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: "${kind}"})`;
const POD_FIRST = `u := &unstructured.Unstructured{}; ${setKind("Pod")}`;

testOperators({
  ...byFlag(
    "a return above a labelled loop",
    `if !*on { return }\nouter:\n for { if ${DATA} { break outer }; ${POD} }`,
  ),
  ...byFlag("a labelled continue", `\nouter:\n for range 3 { for range 2 { if !*on { continue outer }; ${POD} } }`),
  ...despiteFlag("after a labelled break", `\nouter:\n for { for { if !*on { break outer } } }; ${POD}`),
  ...byFlag("a goto over the request", `if !*on { goto done }; ${POD}\ndone:\n return`),
  ...byFlag("a return above a goto", `if !*on { return }; if ${DATA} { goto done }; println()\ndone:\n ${POD}`),
  ...despiteFlag("a goto over a return", `if ${DATA} { goto done }; if !*on { return }\ndone:\n ${POD}`),
  ...despiteFlag("the same in a block", `if !*on { if ${DATA} { goto done }; return\ndone:\n println() }; ${POD}`),
  ...despiteFlag("a goto that leads back", `first := true\nagain:\n if first { first = false; goto again }; ${POD}`),

  ...byFlag("a count in a loop", `n := 0; for _, one := range []bool{*on} { if one { n++ } }; if n > 0 { ${POD} }`),
  ...byFlag(
    "a mask in a field",
    `s := &S{}; if *on { s.bits |= 2 }; if s.bits&2 != 0 { ${POD} }`,
    "type S struct{ bits int }",
  ),
  ...despiteFlag(
    "a count that data adds to as well",
    `s := &S{}; if *on { s.n++ }; if ${DATA} { s.n++ }; if s.n > 0 { ${POD} }`,
    "type S struct{ n int }",
  ),

  ...byFlag("a worker that only a flag feeds", withWorker("defer close(jobs); if *on { jobs <- 1 }")),
  ...byFlag(
    "one of two channels in a select",
    `w := &W{make(chan int), make(chan int)}; go w.run(ctx, c); w.pings <- 1; if *on { w.jobs <- 1 }`,
    `type W struct{ jobs chan int; pings chan int }
    func (w *W) run(ctx context.Context, c client.Client) { for { select { case <-w.jobs: ${POD}\n case <-w.pings: } } }`,
  ),
  ...byFlag(
    "a channel that is left nil",
    `var tick <-chan time.Time; if *on { tick = time.Tick(1) }; select { case <-tick: ${POD} }`,
  ),
  ...despiteFlag(
    "a worker that a helper feeds too",
    withWorker("if *on { jobs <- 1 }; feed(jobs)"),
    "func feed(out chan<- int) { out <- 1 }",
  ),
  ...despiteFlag("a worker that a library feeds too", withWorker("if *on { jobs <- 1 }; feeder.Feed(jobs)")),
  ...despiteFlag(
    "a select that a close wakes",
    `stop := make(chan int); go func() { select { case <-stop: ${POD} } }(); if *on { stop <- 1 }; close(stop)`,
  ),

  "an object that is given one kind after another": {
    main: `${POD_FIRST}; c.Create(ctx, u); ${setKind("Secret")}; c.Delete(ctx, u)`,
    needs: ["create pods", "delete secrets"],
  },
  "an object that may be given another kind": {
    main: `${POD_FIRST}; if ${DATA} { ${setKind("Secret")} }; c.Delete(ctx, u)`,
    needs: ["delete pods", "delete secrets"],
  },
  "an object that an earlier round gives another kind": {
    main: `${POD_FIRST}; for range 2 { c.Delete(ctx, u); ${setKind("Secret")} }`,
    needs: ["delete pods", "delete secrets"],
  },
});
