// Package faults kills, freezes, slows, cuts off and empties each store and process, while the check command's
// worlds verify every answer.
package faults
