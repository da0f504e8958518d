import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { lastChange } from "../../store/records/log.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { listJobs } from "../../store/runtime/leases.ts";

const buckets = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];

/** Labels come only from our own names of routes, operations and codes, so their number is bounded. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #of = (name: string, help: string, ...labelNames: string[]) =>
    ({ name, help, labelNames, registers: [this.#registry] }) satisfies ConstructorParameters<typeof Gauge>[0];
  readonly requests = new Counter(this.#of("haima_http_requests_total", "Requests answered.", "route", "status"));
  readonly operations = new Counter(this.#of("haima_operations_total", "Operations run.", "operation", "outcome"));
  readonly durations = new Histogram({
    ...this.#of("haima_operation_duration_seconds", "Time in an operation.", "operation"),
    buckets,
  });
  readonly underWay = new Gauge(this.#of("haima_operations_under_way", "Operations running now."));
  readonly #changes = new Counter(this.#of("haima_changes_total", "Entries in the store's change log."));
  readonly #bytes = new Gauge(this.#of("haima_store_bytes", "The size of the database."));
  readonly #failures = new Gauge(this.#of("haima_job_failures", "Failed runs in a row.", "job_name"));
  readonly #lastRuns = new Gauge(this.#of("haima_job_last_run_seconds", "When it last ran.", "job_name"));
  readonly #memory = new Gauge(this.#of("process_resident_memory_bytes", "Resident memory."));
  readonly #start = new Gauge(this.#of("process_start_time_seconds", "When it started."));

  /** In Prometheus's text format. */
  async render({ db }: Runtime): Promise<string> {
    const [changes, bytes, jobs] = await Promise.all([lastChange(db), db.bytes(), listJobs(db)]);
    this.#changes.reset();
    this.#changes.inc(changes);
    this.#bytes.set(bytes);
    this.#memory.set(process.memoryUsage.rss());
    this.#start.set(performance.timeOrigin / 1_000);
    for (const { name, failures, lastRun } of jobs) {
      this.#failures.labels(name).set(failures);
      this.#lastRuns.labels(name).set((lastRun ?? 0) / 1_000);
    }
    return this.#registry.metrics();
  }
}
