// Package e2e tests the promises of the API from outside, on real stores.
package e2e
