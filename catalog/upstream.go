package catalog

// UpstreamID returns the id of the server that an upstream registry, given by
// its base URL, lists under a name.
func UpstreamID(upstream, name string) ID { return hashID("upstream", upstream, name) }
