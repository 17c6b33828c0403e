package importer

import (
	"errors"
	"slices"
	"strings"

	"twinfeed/feed"
)

var errMarker = errors.New(`looks like a marker for no value; make it an empty cell, or null in JSON. ` +
	`An id that is really spelled so is written in CSV as ="NA"`)

// noValueMarkers are how R, data frames, scripts and database tools print a missing value.
var noValueMarkers = map[string]bool{
	"NA": true, "<NA>": true, "N/A": true, "n/a": true, "#N/A": true, "NaN": true, "nan": true, "NAN": true, "NaT": true,
	"None": true, "none": true, "NONE": true, "nil": true, "<nil>": true, "undefined": true, "missing": true,
	"null": true, "Null": true, "NULL": true, "(null)": true, "(NULL)": true, "<null>": true, "[null]": true, "[NULL]": true, `\N`: true,
	"false": true, "False": true, "FALSE": true, "-": true, "–": true, "—": true, ".": true, "?": true,
}

// marksNoValue reports whether the cell holds such a marker where it would do harm. It is refused and not read as empty,
// since a community may be called NA, and its posts would then be public. In a name, a region or a text it is just text.
func (c *cell) marksNoValue() bool {
	f := c.field
	switch {
	case c.json != nil:
		// JSON has null, so its strings are taken at their word, except where they would make a post a reply or the like.
		if !slices.Contains(postReferences, f.Name) {
			return false
		}
	case f.Name == "language" || f.Name == "languages":
		// NA and nil would pass for the tags of Nauruan and Nila.
	case f.Shape != feed.IDShape || f.isWord():
		return false
	}
	return noValueMarkers[strings.TrimSpace(c.spelling())]
}
