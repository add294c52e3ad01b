import { openHome } from "../../shared/system/home.ts";
import type { LaunchNews } from "../../shared/system/launch.ts";
import { createLog } from "../../shared/system/log.ts";
import { messageOf, statusOf } from "../../shared/system/problem.ts";
import { launch } from "./launcher.ts";

const log = createLog("launcher");

/** Tells the command that started the fleet, if it is still there. */
function tell(news: LaunchNews): Promise<unknown> {
  return new Promise((resolve) => (process.connected ? process.send?.(news, resolve) : resolve(undefined)));
}

function progress(text: string): void {
  log.info(text);
  void tell({ progress: text });
}

launch(openHome(), log, progress).catch(async (error: unknown) => {
  log.fatal(messageOf(error));
  await tell({ problem: messageOf(error), status: statusOf(error) });
  process.exit(1);
});
