// A route of Next.js.

import { runJobs } from '../../jobs.js';

export const dynamic = 'force-dynamic';

export async function GET() {
  return Response.json(await runJobs());
}
