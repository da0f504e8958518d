import { lastChange } from "../../store/records/log.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { listJobs } from "../../store/runtime/leases.ts";

const BOUNDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, Infinity];

type Sample = [suffixAndLabels: string, value: number];

function family(name: string, type: string, help: string, samples: Sample[]): string {
  const lines = samples.map(([labels, value]) => `${name}${labels} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}

/** Labels come only from our own names of routes, operations and codes, so their number is bounded. */
export class Metrics {
  readonly #requests = new Map<string, number>();
  readonly #operations = new Map<string, number>();
  readonly #timings = new Map<string, { sum: number; buckets: number[] }>();

  countRequest(route: string, status: number): void {
    const labels = `{route="${route}",status="${status}"}`;
    this.#requests.set(labels, (this.#requests.get(labels) ?? 0) + 1);
  }

  countOperation(name: string, outcome: string, seconds: number): void {
    const labels = `{operation="${name}",outcome="${outcome}"}`;
    this.#operations.set(labels, (this.#operations.get(labels) ?? 0) + 1);
    const { sum = 0, buckets = [] } = this.#timings.get(name) ?? {};
    const counted = BOUNDS.map((bound, index) => (buckets[index] ?? 0) + Number(seconds <= bound));
    this.#timings.set(name, { sum: sum + seconds, buckets: counted });
  }

  /** In Prometheus's text format. */
  async render({ db }: Runtime, underWay: number): Promise<string> {
    const timings = [...this.#timings].flatMap(([name, { sum, buckets }]): Sample[] => [
      ...BOUNDS.map(
        (bound, index): Sample => [
          `_bucket{operation="${name}",le="${bound === Infinity ? "+Inf" : bound}"}`,
          buckets[index]!,
        ],
      ),
      [`_sum{operation="${name}"}`, sum],
      [`_count{operation="${name}"}`, buckets.at(-1)!],
    ]);
    const jobs = await listJobs(db);
    const byJob = (value: (job: (typeof jobs)[number]) => number): Sample[] =>
      jobs.map((job) => [`{job_name=${JSON.stringify(job.name)}}`, value(job)]);
    return [
      family("haima_http_requests_total", "counter", "Requests answered.", [...this.#requests]),
      family("haima_operations_total", "counter", "Operations run, by error code or ok.", [...this.#operations]),
      family("haima_operation_duration_seconds", "histogram", "Time in an operation.", timings),
      family("haima_operations_under_way", "gauge", "Operations running now.", [["", underWay]]),
      family("haima_changes_total", "counter", "Entries in the store's change log.", [["", await lastChange(db)]]),
      family("haima_store_bytes", "gauge", "The size of the database.", [["", await db.bytes()]]),
      family(
        "haima_job_failures",
        "gauge",
        "Failed runs in a row.",
        byJob((job) => job.failures),
      ),
      family(
        "haima_job_last_run_seconds",
        "gauge",
        "When it last ran.",
        byJob((job) => (job.lastRun ?? 0) / 1_000),
      ),
      family("process_resident_memory_bytes", "gauge", "Resident memory.", [["", process.memoryUsage.rss()]]),
      family("process_start_time_seconds", "gauge", "When it started.", [["", performance.timeOrigin / 1_000]]),
    ].join("");
  }
}
