// Package clients tests the clients that common generators make from the OpenAPI file. Run it with make test-clients.
package clients
