// Package cluster tests several twinfeed processes against replicated, sharded, pooled and encrypted stores,
// all real and all on loopback. Its tests need the build tag cluster: run them with `make test-cluster`.
package cluster
