#!/usr/bin/env node
import { Command } from "commander";
import { addCheckCommands } from "./check.ts";
import { addClusterCommands } from "./cluster.ts";
import { addFixCommand } from "./fix.ts";
import { addLogCommands } from "./logs.ts";

const program = new Command("rbacheck");
addCheckCommands(program);
addFixCommand(program);
addLogCommands(program);
addClusterCommands(program);
await program.parseAsync();
