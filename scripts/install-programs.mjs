// Installs the outside programs that the tests run into .tools/, unless they are on PATH. Fails if one stays absent.
import { requirePrograms } from "../test/support/programs.mjs";

requirePrograms();
