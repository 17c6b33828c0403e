package feed

import (
	"errors"
	"fmt"
)

// Errors that the gateway turns into problems.
var (
	ErrUnauthenticated = errors.New("a valid bearer token is required")
	ErrForbidden       = errors.New("this token may not do that")
	ErrNotFound        = errors.New("not found")
	ErrPostDeleted     = errors.New("the post was deleted and stays deleted")
	ErrUserDeleted     = errors.New("the user was deleted and stays deleted")
	ErrInvalidCursor   = errors.New("the cursor is damaged, or belongs to another viewer, scene or filter")
	ErrCursorExpired   = errors.New("the cursor has expired; start again from the first page")
	ErrConfigChanged   = errors.New("the config changed since it was read")
	ErrRateLimited     = errors.New("too many requests")
	ErrOverloaded      = errors.New("the server is at its limit of concurrent requests")
)

// InvalidError refuses one field of the input.
type InvalidError struct {
	Field string
	Cause string
}

func (e *InvalidError) Error() string { return e.Field + ": " + e.Cause }

// Invalid builds an InvalidError.
func Invalid(field, format string, args ...any) error {
	return &InvalidError{Field: field, Cause: fmt.Sprintf(format, args...)}
}

// Dependency names something outside the process.
type Dependency string

// The dependencies, as problems and `degraded` spell them.
const (
	Postgres Dependency = "postgres"
	Mongo    Dependency = "mongo"
	Redis    Dependency = "redis"
	JWKS     Dependency = "jwks"
)

// DependencyError says that a dependency failed or did not answer in time.
type DependencyError struct {
	Dependency Dependency
	Err        error
}

func (e *DependencyError) Error() string {
	return fmt.Sprintf("%s is unavailable: %v", e.Dependency, e.Err)
}

func (e *DependencyError) Unwrap() error { return e.Err }

// IsDown reports whether err is a failure of the dependency.
func IsDown(err error, dependency Dependency) bool {
	down, ok := errors.AsType[*DependencyError](err)
	return ok && down.Dependency == dependency
}
