// Package data tests that a deployment's data can be exported, restored and erased.
package data
