// However many layers an object is passed through, the call needs just its kind.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { needsOf } from "./operator.ts";

const KINDS = { pods: "corev1.Pod", secrets: "corev1.Secret", jobs: "batchv1.Job", widgets: "shopv1.Widget" };

const DECLARATIONS = `type box struct{ object client.Object }
func (b box) open() client.Object { return b.object }
type opener interface{ open() client.Object }
func same(o client.Object) client.Object { return o }
func generic[T any](value T) T { return value }
func pair(o client.Object) (int, client.Object) { return 0, o }
func second(_ int, o client.Object) client.Object { return o }
func first(all ...client.Object) client.Object { return all[0] }
func later(o client.Object) func() client.Object { return func() client.Object { return o } }
func named(o client.Object) (result client.Object) { result = o; return }`;

const LAYERS = [
  "same(_)",
  "generic[client.Object](_)",
  "second(pair(_))",
  "first(_)",
  "later(_)()",
  "named(_)",
  "box{_}.object",
  "(&box{object: _}).open()",
  "opener(box{_}).open()",
  "[]client.Object{_}[0]",
  'map[string]client.Object{"a": _}["a"]',
  "any(_).(client.Object)",
  "func() client.Object { return _ }()",
];

const passed = fc.record({
  resource: fc.constantFrom(...Object.keys(KINDS)),
  layers: fc.array(fc.constantFrom(...LAYERS), { maxLength: 5 }),
});

const expression = ({ resource, layers }) =>
  layers.reduce((inner, layer) => layer.replace("_", inner), `&${KINDS[resource]}{}`);

test("two objects that go through the same helpers are not mixed up", async () => {
  const property = fc.property(passed, passed, async (made, dropped) => {
    const main = `c.Create(ctx, ${expression(made)}); c.Delete(ctx, ${expression(dropped)})`;
    const expected =
      made.resource === dropped.resource
        ? [`create delete ${made.resource}`]
        : [`create ${made.resource}`, `delete ${dropped.resource}`];
    expect(await needsOf({ go: DECLARATIONS, main })).toEqual(expected);
  });
  await fc.assert(property, { seed: 7, numRuns: 150 });
});
