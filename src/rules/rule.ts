import type { Category, Finding } from "../model/finding.ts";
import type { Survey } from "../model/survey.ts";

/** One kind of finding. Its page is docs/rules/NAME.md. */
export interface Rule {
  name: string;
  category: Category;
  /** One line that says what it finds. */
  summary: string;
  run(survey: Survey): Finding[];
}
