package main

import (
	"cmp"
	"text/template"

	"twinfeed/gateway/auth"
)

// welcome is what dev prints once it is ready.
type welcome struct {
	URL, Dir, Program, User               string
	Generated                             bool
	ViewerToken, BackendToken, AdminToken string
}

var welcomeText = template.Must(template.New("").Parse(`
twinfeed is ready{{if .Generated}}, with a generated demo community{{end}}. Ctrl-C stops it, and its data stays in {{.Dir}}

  App      {{.URL}}/
  Console  {{.URL}}/console, which asks for this admin token:
           {{.AdminToken}}

Read Hot as a guest:
  curl '{{.URL}}/api/feed/hot?limit=2'

Read Following and For You as {{.User}}:
  curl '{{.URL}}/api/feed/following?limit=2' -H 'Authorization: Bearer {{.ViewerToken}}'
  curl '{{.URL}}/api/feed/for-you?limit=2' -H 'Authorization: Bearer {{.ViewerToken}}'

Publish a post, as your backend would:
  curl '{{.URL}}/api/batch' -H 'Content-Type: application/json' -H 'Authorization: Bearer {{.BackendToken}}' -d '{"operations":[{"type":"user","id":"{{.User}}"},{"type":"post","id":"hello","authorId":"{{.User}}","text":"Hello from curl"}]}'

While this runs, the other commands use it and need no settings:
  {{.Program}} token --user {{.User}}
  {{.Program}} import --shift-to-now FOLDER
`))

func (w *welcome) sign(settings auth.Settings) error {
	var errs [3]error
	w.ViewerToken, errs[0] = settings.Sign(w.User, "", devTokenLife)
	w.BackendToken, errs[1] = settings.Sign("backend", auth.BackendScope, devTokenLife)
	w.AdminToken, errs[2] = settings.Sign("operator", auth.AdminScope, devTokenLife)
	return cmp.Or(errs[:]...)
}
