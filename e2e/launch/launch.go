// Package launch builds the twinfeed program and runs it as separate processes, which can be killed and measured.
package launch

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"

	"twinfeed/devstores"
)

// Deployment is a program and the settings that all its processes share.
type Deployment struct {
	Binary string
	// Dir takes the logs.
	Dir    string
	URLs   devstores.URLs
	Secret string
}

// Build compiles the program into a folder.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "twinfeed")
	if out, err := exec.Command("go", "build", "-o", binary, "twinfeed/cmd/twinfeed").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build twinfeed: %w\n%s", err, out)
	}
	return binary, nil
}

// Command prepares a run of the program.
func (d Deployment) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(d.Binary, args...)
	cmd.Env = []string{
		"TWINFEED_POSTGRES_URL=" + d.URLs.Postgres, "TWINFEED_MONGO_URL=" + d.URLs.Mongo, "TWINFEED_REDIS_URL=" + d.URLs.Redis,
		"TWINFEED_JWT_SECRET=" + d.Secret, "TWINFEED_RATE_LIMIT=off",
	}
	return cmd
}

// Server is one `twinfeed serve`, which keeps its ports across restarts.
type Server struct {
	*devstores.Process
	Address, OpsAddress, Log string

	deployment Deployment
	args       []string
	pid        int
}

// Serve starts a server with those flags, and waits until it is ready.
func (d Deployment) Serve(ctx context.Context, flags ...string) (*Server, error) {
	s := &Server{deployment: d}
	for _, address := range []*string{&s.Address, &s.OpsAddress} {
		port, err := devstores.FreePort()
		if err != nil {
			return nil, err
		}
		*address = "127.0.0.1:" + strconv.Itoa(port)
	}
	s.Log = filepath.Join(d.Dir, "serve-"+s.Address+".log")
	s.args = append([]string{"serve", "--listen", s.Address, "--ops-listen", s.OpsAddress}, flags...)
	return s, s.Start(ctx)
}

// Start runs the server, again after it was killed.
func (s *Server) Start(ctx context.Context) (err error) {
	cmd := s.deployment.Command(s.args...)
	if s.Process, err = devstores.Spawn(cmd, s.Log, devstores.Ending{Signal: syscall.SIGKILL}); err != nil {
		return err
	}
	s.pid = cmd.Process.Pid
	return s.Await(ctx, s.OpsAddress, func(context.Context) error {
		_, err := s.Ops("/readyz")
		return err
	})
}

// URL is that of the API.
func (s *Server) URL() string { return "http://" + s.Address }

// Ops reads a page of the operators' port.
func (s *Server) Ops(path string) ([]byte, error) {
	response, err := http.Get("http://" + s.OpsAddress + path)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", path, response.Status)
	}
	return io.ReadAll(response.Body)
}

// Metric adds up the series whose name and labels start with a prefix.
func (s *Server) Metric(prefix string) (sum float64, err error) {
	page, err := s.Ops("/metrics")
	for _, match := range regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(prefix)+`\S* (\S+)$`).FindAllSubmatch(page, -1) {
		value, _ := strconv.ParseFloat(string(match[1]), 64) // Prometheus's client wrote it.
		sum += value
	}
	return sum, err
}

// PeakMiB is the most memory that the process has held, where the system tells.
func (s *Server) PeakMiB() int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	if match := regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status); match != nil {
		kib, _ := strconv.Atoi(string(match[1]))
		return kib / 1024
	}
	return 0
}
