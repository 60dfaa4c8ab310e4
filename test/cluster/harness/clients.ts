import type { Cluster } from './cluster';

export interface DigOptions {
  type?: string;
  tcp?: boolean;
  port?: number;
  /** The address of the pod or node that asks. */
  from?: string;
}

export interface RequestOptions {
  host?: string;
  headers?: Record<string, string>;
  /** More arguments for curl, such as `--cacert` or `--haproxy-protocol`. */
  flags?: string[];
  /** The address of the pod or node that asks. */
  from?: string;
}

/** One lookup. Gives the response code and the data of each answer, and throws when nothing responds. */
export async function dig(cluster: Cluster, server: string, name: string, options: DigOptions = {}) {
  const { type = 'A', tcp, port = 53, from } = options;
  const flags = [tcp ? '+tcp' : '+notcp', '+tries=1', '+noall', '+comments', '+answer'];
  const { stdout } = await cluster.run(['dig', `@${server}`, '-p', `${port}`, '-q', name, '-t', type, ...flags], {
    from,
  });
  const records = [...stdout.matchAll(/^[^;\s]+\s+(\d+)\s+\S+\s+\S+\s+(.*)$/gm)];
  return {
    status: stdout.match(/status: (\w+)/)?.[1],
    answers: records.map((record) => record[2]!),
    ttls: records.map((record) => Number(record[1])),
  };
}

/** One request, following no redirect. Gives any status, and throws when nothing responds. */
export async function request(cluster: Cluster, url: string, options: RequestOptions = {}) {
  const { host, headers, flags = [], from } = options;
  const sent = Object.entries({ ...(host && { host }), ...headers }).flatMap((header) => ['-H', header.join(': ')]);
  const { stdout } = await cluster.run(['curl', '-qsSi', '--max-time', '10', ...sent, ...flags, url], { from });
  const [head, ...body] = stdout.split('\r\n\r\n');
  const received = [...head!.matchAll(/^([\w-]+): *(.*)$/gm)].map(([, name, value]) => [name!.toLowerCase(), value]);
  return {
    status: Number(head!.split(/\s/)[1]),
    headers: Object.fromEntries(received) as Record<string, string>,
    body: body.join('\r\n\r\n'),
  };
}
