"""Signs or verifies a card with the A2A Python SDK: a JSON list of jobs in, a list of answers out."""

import json
import sys
from importlib.metadata import version

from a2a.types import AgentCard
from a2a.utils.signing import create_agent_card_signer, create_signature_verifier
from jwt import PyJWK, PyJWKSet

# Cards are read as the SDK's client reads them, and written as its server does.
if version("a2a-sdk").startswith("0."):
    read = AgentCard.model_validate

    def serve(card):
        return card.model_dump(mode="json", exclude_none=True, by_alias=True)
else:
    from a2a.client.card_resolver import parse_agent_card as read
    from a2a.server.request_handlers.response_helpers import agent_card_to_dict as serve


def run(job):
    card = read(job["document"])
    if "key" in job:
        key = job["key"]
        header = {"alg": key["alg"], "kid": key["kid"], "typ": "JOSE", "jku": job["jku"]}
        return serve(create_agent_card_signer(PyJWK(key).key, header)(card))
    keys = PyJWKSet.from_dict(job["keys"])
    verify = create_signature_verifier(lambda kid, jku: keys[kid].key, [k["alg"] for k in job["keys"]["keys"]])
    try:
        verify(card)
        return "verified"
    except Exception as error:
        return repr(error)


json.dump([run(job) for job in json.load(sys.stdin)], sys.stdout)
