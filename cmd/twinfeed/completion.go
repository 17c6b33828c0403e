package main

import "fmt"

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// Each script runs twinfeed with the line so far in COMP_LINE, so none goes out of date.
var completionScripts = map[string]string{
	"bash": "complete -o default -C twinfeed twinfeed\n",
	"zsh": `(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
autoload -Uz bashcompinit && bashcompinit
complete -o default -C twinfeed twinfeed
`,
	"fish": "complete -c twinfeed -a '(env COMP_LINE=(commandline --current-process --cut-at-cursor) twinfeed)'\n",
}

func (*completionCommand) Help() string {
	return `Add one of these to your shell's start-up file:

	source <(twinfeed completion bash)
	source <(twinfeed completion zsh)
	twinfeed completion fish | source`
}

func (c *completionCommand) Run() error {
	_, err := fmt.Print(completionScripts[c.Shell])
	return err
}
