package web

import (
	"fmt"
	"math/rand/v2"
	"net/http"

	"twinfeed/feed"
)

// picture draws a range of hills under a sun, which differs with its name. It stands in for the demo's photographs.
func picture(w http.ResponseWriter, r *http.Request) {
	const width, height, ridges = 800, 500, 4
	random := rand.New(rand.NewPCG(feed.Fingerprint(r.PathValue("name")), 0))
	hue := random.IntN(360)
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d"><rect width="%[1]d" height="%[2]d" fill="hsl(%d 70%% 85%%)"/>`, width, height, hue)
	svg = fmt.Appendf(svg, `<circle cx="%d" cy="%d" r="60" fill="hsl(%d 95%% 68%%)"/>`, 100+random.IntN(width-200), 90+random.IntN(90), hue+40)
	for ridge := range ridges {
		y := func() int { return 170 + 70*ridge + random.IntN(110) }
		svg = fmt.Appendf(svg, `<path d="M0 %d C130 %d 270 %d 400 %d S670 %d %d %d V%d H0z" fill="hsl(%d 38%% %d%%)"/>`,
			y(), y(), y(), y(), y(), width, y(), height, hue-12*ridge, 68-13*ridge)
	}
	w.Header().Set("Content-Type", "image/svg+xml")
	_, _ = w.Write(append(svg, "</svg>"...)) // It fails only when the page has gone.
}
