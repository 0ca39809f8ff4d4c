// Signs or verifies a card with the A2A JavaScript SDK: a JSON list of jobs in,
// a list of answers out. The argument is the folder in which the SDK is installed.
import { createPrivateKey, createPublicKey } from "node:crypto";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

const require = createRequire(`${process.argv[2]}/`);
const sdk = require("@a2a-js/sdk");
const { DefaultAgentCardResolver } = require("@a2a-js/sdk/client");
console.debug = () => {}; // the SDK logs each signature that it passes over

async function run({ document, key, jku, keys }) {
  if (key) {
    const header = { alg: key.alg, kid: key.kid, typ: "JOSE", jku };
    return sdk.generateAgentCardSignature(createPrivateKey({ key, format: "jwk" }), header)(document);
  }
  const find = async (kid) => createPublicKey({ key: keys.keys.find((k) => k.kid === kid), format: "jwk" });
  // A 0.3 card is only usable once the SDK's client has converted it.
  const resolver = new DefaultAgentCardResolver({ legacyCompat: { enabled: true } });
  const card = document.supportedInterfaces ? document : resolver.normalizeAgentCard(document);
  return sdk.verifyAgentCardSignature(find)(card).then(() => "verified", String);
}

console.log(JSON.stringify(await Promise.all((await json(process.stdin)).map(run))));
