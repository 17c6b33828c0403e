package devstores

import (
	"crypto/rand"
	"errors"
	"os"
	"strings"
)

// KeepSecret returns the secret in a file that only its owner can read, and makes one up the first time.
func KeepSecret(path string) (string, error) {
	kept, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	if secret := strings.TrimSpace(string(kept)); secret != "" {
		return secret, nil
	}
	secret := rand.Text() + rand.Text()
	return secret, os.WriteFile(path, []byte(secret+"\n"), 0o600)
}
