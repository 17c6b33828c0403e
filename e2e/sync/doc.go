// Package sync tests twinfeed sync against a source of its own, and measures it.
package sync
