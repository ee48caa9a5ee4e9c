// A client in another language, from docs/protocol.md. It needs `npm install zeromq`.
//   node search.mjs ENDPOINT QUERY      (`rawiki daemon start --json` prints the endpoint)
import { Dealer } from "zeromq";

const [endpoint, query] = process.argv.slice(2);
const socket = new Dealer({ linger: 0, immediate: true, sendTimeout: 5000, receiveTimeout: 30000 });
socket.connect(endpoint);
await socket.send(JSON.stringify({ v: 1, id: "1", owner: "user", op: "search", args: { query } }));

let reply;
do reply = JSON.parse((await socket.receive())[0]);
while (reply.progress);
socket.close();

if (reply.error) throw new Error(`${reply.error.code}: ${reply.error.message}`);
for (const hit of reply.result.hits) console.log(`${hit.path}:${hit.line ?? hit.page} ${hit.snippet}`);
