"""Makes or checks ANP proofs with the Python SDK: a JSON list of jobs in, a list of answers out."""

import json
import sys

from anp.authentication.did_wba import create_did_wba_document, validate_did_document_binding
from anp.authentication.http_signatures import generate_http_signature_headers, verify_http_message_signature
from anp.authentication.verification_methods import create_verification_method
from anp.proof import generate_object_proof, generate_w3c_proof, verify_object_proof, verify_w3c_proof
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def sign(job):
    identity, keys = create_did_wba_document(
        "agent.example", path_segments=["hotel"], agent_description_url=job["url"], did_profile=job["profile"]
    )
    key = serialization.load_pem_private_key(keys["key-1"][0], None)
    did = identity["id"]
    method = did + "#key-1"
    document = {**job["document"], "did": did}
    signed = [
        generate_w3c_proof(document, key, method),
        generate_w3c_proof(document, key, method, proof_type="DataIntegrityProof", domain="agent.example", challenge="c"),
    ]
    if job["profile"] == "e1":
        signed.append(generate_object_proof(document, key, method, issuer_did=did))

    def sign_bytes(data, _algorithm):
        return key.sign(data) if job["profile"] == "e1" else key.sign(data, ec.ECDSA(hashes.SHA256()))

    headers = generate_http_signature_headers(identity, job["target"], "POST", sign_bytes, body=job["body"].encode())
    return {"identity": identity, "signed": signed, "headers": headers}


def verify(job):
    identity, document = job["identity"], job["document"]
    key = create_verification_method(identity["verificationMethod"][0]).public_key
    request, reason, _ = verify_http_message_signature(identity, "POST", job["target"], job["headers"], job["body"].encode())
    try:
        verify_object_proof(document, issuer_did=identity["id"], issuer_did_document=identity)
    except Exception as error:
        return repr(error)
    if not validate_did_document_binding(identity, verify_proof=True):
        return "the DID document is not bound to its DID"
    if not verify_w3c_proof(document, key, expected_purpose="assertionMethod"):
        return "verify_w3c_proof refused the description"
    return "verified" if request else reason


json.dump([(verify if "identity" in job else sign)(job) for job in json.load(sys.stdin)], sys.stdout)
