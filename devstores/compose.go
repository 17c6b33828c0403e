package devstores

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

//go:embed compose.yml
var composeFile string

// compose runs a store in a container, as a Compose project of its own with its data in a volume.
type compose struct{}

func composeWorks(ctx context.Context) bool {
	return exec.CommandContext(ctx, "docker", "compose", "ls").Run() == nil // needs both the plugin and an engine
}

// command stays attached, so the signal that ends it stops the container too.
func (c compose) command(_ context.Context, s *server) (*exec.Cmd, error) {
	cmd := c.docker(s, "up", string(s.name))
	cmd.ExtraFiles = []*os.File{s.lock}
	return cmd, nil
}

func (c compose) signal(s *server, signal syscall.Signal) error {
	switch signal {
	case syscall.SIGSTOP:
		return c.run(s, "pause")
	case syscall.SIGCONT:
		return c.run(s, "unpause")
	default:
		return c.run(s, "kill")
	}
}

func (c compose) erase(s *server) error { return c.run(s, "down", "--volumes") }

func (c compose) run(s *server, args ...string) error {
	if out, err := c.docker(s, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("docker compose %s: %w\n%s", args[0], err, out)
	}
	return nil
}

func (compose) docker(s *server, args ...string) *exec.Cmd {
	// Named after the password, so that deleting the folder also leaves the old volume behind.
	id := sha256.Sum256([]byte(s.password))
	project := fmt.Sprintf("twinfeed-%s-%x", s.name, id[:4])
	cmd := exec.Command("docker", append([]string{"compose", "--project-name", project, "--file", "-"}, args...)...)
	cmd.Stdin = strings.NewReader(composeFile)
	cmd.Env = append(os.Environ(), "STORE_PORT="+strconv.Itoa(s.port), "STORE_PASSWORD="+s.password)
	return cmd
}
