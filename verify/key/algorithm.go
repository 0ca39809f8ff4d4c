package key

// algorithms maps each JWS algorithm to its type of key. It leaves out "none"
// and the HMACs, which a third party cannot check.
var algorithms = map[string]Type{
	"EdDSA": Ed25519, "Ed25519": Ed25519,
	"ES256": P256, "ES384": P384, "ES512": P521, "ES256K": Secp256k1,
	"RS256": RSA, "RS384": RSA, "RS512": RSA,
	"PS256": RSA, "PS384": RSA, "PS512": RSA,
}

// usualAlgorithms are what a private key signs with unless it names another.
var usualAlgorithms = map[Type]string{Ed25519: "EdDSA", P256: "ES256", P384: "ES384", P521: "ES512", RSA: "RS256"}

// Supports reports whether any key can check a signature of the JWS algorithm.
func Supports(algorithm string) bool { return algorithms[algorithm] != "" }

// Fits reports whether the key may be used with the JWS algorithm.
func (k *Public) Fits(algorithm string) bool {
	if algorithms[algorithm] != k.Type {
		return false
	}
	// Comparing types lets EdDSA and Ed25519 stand for each other.
	return k.algorithm == "" || k.algorithm == algorithm || k.Type != RSA && algorithms[k.algorithm] == k.Type
}
