import { createService } from './service.mjs';

const { HOST = '127.0.0.1', PORT = '8080' } = process.env;
const server = createService({ log: console.log });
server.listen(Number(PORT), HOST, () => console.log(`Listening on http://${HOST}:${server.address().port}`));
