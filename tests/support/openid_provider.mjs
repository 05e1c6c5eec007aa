// npm's oidc-provider on loopback: node openid_provider.mjs PACKAGE PORT CALLBACK ACCOUNTS
// ACCOUNTS is a JSON file of each account's claims, read anew for every request.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";

const [folder, port, callback, accounts] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(`${folder}/lib/index.js`));

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    {
      client_id: "codewell",
      client_secret: "the secret of the client",
      redirect_uris: [callback],
      grant_types: ["authorization_code", "refresh_token"],
    },
  ],
  claims: { profile: ["name"], email: ["email", "email_verified"], groups: ["groups"] },
  features: { devInteractions: { enabled: false } }, // its own pages fetch a font from elsewhere
  renderError: (context, error) => (context.body = error),
  pkce: { required: () => true },
  rotateRefreshToken: true,
  findAccount(_context, sub) {
    const claims = JSON.parse(readFileSync(accounts))[sub];
    return claims && { accountId: sub, claims: () => ({ sub, ...claims }) };
  },
});

/** Asks for a name, and agrees to whatever the client wants. */
async function interact(request, response) {
  const { params, session } = await provider.interactionDetails(request, response);
  const accountId = new URL(request.url, provider.issuer).searchParams.get("account") ?? session?.accountId;
  if (!accountId) {
    response.setHeader("Content-Type", "text/html");
    return response.end("<form><label>Account <input name=account></label><button>Go on</button></form>");
  }
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const handle = provider.callback();
createServer((request, response) => (request.url.startsWith("/interaction/") ? interact : handle)(request, response))
  .listen(Number(port), "127.0.0.1", () => console.log("listening"));
