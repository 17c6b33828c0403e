package importer

import (
	"encoding/json/jsontext"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
)

// read spells the posts of a file as they would be stored, or says why not.
func read(t testing.TB, text string, o Options) string {
	plan, err := Prepare(t.Context(), []string{folder(t, "posts.csv", text)}, o)
	if err != nil {
		return err.Error()
	}
	var lines []string
	r := &fileRun{run: &run{}, file: plan.files[0]}
	err = r.file.eachRow(t.Context(), nil, func(row *row) error {
		if row.fault != nil {
			lines = append(lines, fmt.Sprint(row.line, row.fault))
		} else if w, err := r.buildWrite(feed.KindPost, row); err != nil {
			lines = append(lines, fmt.Sprint(row.line, blame(err, row)))
		} else if fields := w.Fields.Encode(); !fields.IsValid() || ingest.CheckID(w.IDs[0]) != nil {
			t.Errorf("%q gave the post %q with %q", text, w.IDs[0], fields)
		} else {
			lines = append(lines, w.IDs[0]+string(fields))
		}
		return nil
	})
	if err != nil {
		return err.Error()
	}
	return strings.Join(lines, "\n")
}

const (
	clean      = "id,authorId,text,hidden\np1,ann,\"café, \"\"noir\"\"\",true\np2,007,,\n"
	cleanPosts = `p1{"authorId":"ann","hidden":true,"text":"café, \"noir\""}` + "\n" + `p2{"authorId":"007"}`
)

type spelling struct {
	text    string
	options Options
}

func savedFiles() map[string]spelling {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	_, body, _ := strings.Cut(clean, "\n")
	separated := func(by string) string {
		return strings.ReplaceAll(strings.ReplaceAll(clean, ",", by), "é"+by, "é,")
	}
	return map[string]spelling{
		"clean":                   {text: clean},
		"gzipped":                 {text: zipped(clean)},
		"byte-order mark":         {text: "\ufeff" + clean},
		"UTF-16":                  {text: utf16},
		"Windows-1252":            {strings.ReplaceAll(clean, "é", "\xe9"), Options{Encoding: "windows-1252"}},
		"CRLF":                    {text: strings.ReplaceAll(clean, "\n", "\r\n")},
		"CR":                      {text: strings.ReplaceAll(clean, "\n", "\r")},
		"no last line end":        {text: strings.TrimSpace(clean)},
		"semicolons":              {text: separated(";")},
		"tabs":                    {text: separated("\t")},
		"spaces after commas":     {text: strings.Replace(separated(", "), "p2", " p2", 1)},
		"sep line":                {text: "sep=^\r\n" + separated("^")},
		"title":                   {text: "Posts, August,,\n,,,\n\n" + clean},
		"empty rows and columns":  {text: "," + strings.ReplaceAll(clean, "\n", ",,\n,,,,,,\n\n,")},
		"header in other letters": {text: "Post ID,AUTHOR_ID, Text ,Hidden\n" + strings.Replace(body, "true", "YES", 1)},
		"joined files":            {text: strings.Replace(clean, "p2", "id,authorId,text,hidden\np2", 1)},
		"database nulls":          {text: strings.Replace(clean, "007,,", `007,\N,NULL`, 1)},
		"guarded digits":          {text: strings.Replace(clean, "007", `"=""007"""`, 1)},
		"no header":               {"# posts\n" + body, Options{Columns: []string{"id", "author", "text", "hidden"}}},
		"JSON Lines":              {text: `{"ID":"p1","author_id":"ann","hidden":1,"text":"café, \"noir\""}` + "\r\n\n" + `{"id":"p2","author_id":"007","text":null}`},
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, file := range savedFiles() {
		expect(t, name, read(t, file.text, file.options), cleanPosts)
	}
	expect(t, "edge list", read(t, "# a b\np1  ann \n p2 bo\n", Options{Columns: []string{"id", "authorId"}}), `p1{"authorId":"ann"}`+"\n"+`p2{"authorId":"bo"}`)
}

func TestUnclearFilesNameTheCause(t *testing.T) {
	for _, tc := range []struct{ text, cause string }{
		{strings.ReplaceAll(clean, "é", "\xe9"), "--encoding windows-1252"},
		{"i\x00d\x00\n\x00", "utf-16le"},
		{"PK\x03\x04 a workbook", "save a workbook as CSV"},
		{`[{"id":"p1"}]`, "JSON array"},
		{"{\n \"id\": \"p1\"\n}", "several lines"},
		{"{\"id\":1}\r{\"id\":2}\r", "CR alone"},
		{`{"id":"p1","ID":"p2"}`, "gives id twice"},
		{`{"id":"p1"`, "is not valid JSON"},
		{`{"id":"` + strings.Repeat("x", maxRowBytes) + `"}`, "longer than 4 MiB"},
		{"id,text\np1,\"" + strings.Repeat("x\n", maxRowBytes), "never closed"},
		{"id,text\np1,\"open\np2,more\n", "up to line 3 is left out"},
		{"id,text,text\n", `"text" occurs twice`},
		{"id,body,content\n", "both mean text"},
		{"id,deleted\n", "--map delete=deleted"},
		{"id,it's $odd\n", `--ignore 'it'\''s $odd'`},
		{"text\n", "no column gives id"},
		{"p1,ann\np2,bo\n", "--columns"},
		{"id,text,audience\np1,hello\n", "has 2 cells, but there are 3 columns"},
		{"id,text\np1,hello, you\n", "has 3 cells"},
		{",id\n0,p1\n", "--ignore column1"},
		{"id,author\np1,ann\np2,bo\nid,author,text\np3,cy,\n", "above the header"},
	} {
		if got := read(t, tc.text, Options{}); !strings.Contains(got, tc.cause) {
			t.Errorf("%.60q gave %.300q, want %q", tc.text, got, tc.cause)
		}
	}
}

func TestCells(t *testing.T) {
	const noon, midnight = `"2026-02-13T12:30:00.000Z"`, `"2026-02-13T00:00:00.000Z"`
	for _, tc := range []struct{ field, want, texts string }{
		{"events.at", noon, "2026-02-13 13:30:00+01¦1770985800¦1770985800000¦1770985800,0¦20260213123000¦13/02/2026 12:30¦2/13/2026 12:30:00 pm¦" +
			"13.02.2026, 12:30:00¦2026/2/13 12:30¦Fri, 13 Feb 2026 12:30:00 GMT¦Fri Feb 13 12:30:00 +0000 2026¦February 13, 2026 at 7:30 AM -05:00¦2026-02-13 12:30:00 +0000 UTC"},
		{"events.at", midnight, "2026-02-13¦20260213¦13-Feb-26¦13 February 2026¦2026-2-13¦2026年2月13日"},
		{"events.at", errDateOrder.Error(), "01/02/2026¦1-2-2026 10:00¦13/02/26"},
		{"events.at", errSerial.Error(), "46066¦46066,52"},
		{"events.at", errRounded.Error(), "1.77099E+12"},
		{"events.postId", errMangledID.Error(), "1.23E+17¦-1,23457E+18¦123.0¦1,234¦#REF!"},
		{"events.postId", `"12e45"`, " 12e45 "},
		{"events.progress", "0.5", "0,5¦0.5¦.5"},
		{"events.progress", "50e-2", "50%¦50 %"},
		{"events.durationMs", "1234567", "1,234,567¦1.234.567¦1 234 567¦+01234567"},
		{"events.durationMs", errGrouped.Error(), "1,234¦1.234"},
		{"events.type", `"swipeAway"`, "SWIPE_AWAY¦Swipe away"},
		{"posts.version", errRounded.Error(), "1.77099E+12¦1E+15"},
		{"posts.hidden", "true", "TRUE¦t¦Yes¦1"},
		{"posts.hidden", "false", "False¦f¦no¦0"},
		{"posts.tags", `["a","b c"]`, `a|b c¦a, b c¦["a", "b c"]¦{a,"b c"}¦['a', 'b c']¦a;b c`},
		{"posts.tags", errList.Error(), `[a, b]¦{a,"b`},
		{"mutes.scenes", `["for-you","hot"]`, `For You|HOT¦["for_you","hot"]`},
		{"posts.text", `" as typed "`, " as typed "},
	} {
		k, name := cutKind(tc.field)
		for text := range strings.SplitSeq(tc.texts, "¦") {
			value, err := (&cell{field: k.field(name), text: text}).value("", 0)
			if err != nil {
				value = jsontext.Value(err.Error())
			}
			expect(t, tc.field+" "+text, string(value), tc.want)
		}
	}
	for order, want := range map[string]string{DayFirst: "2026-02-01T00:00:00.000Z", MonthFirst: "2026-01-02T00:00:00.000Z"} {
		at, _ := parseTime("1/2/26", order)
		expect(t, order, at.String(), want)
	}
	for _, text := range []string{"2026-02-13 12:30 EST", "31/02/2026", "yesterday"} {
		if at, err := parseTime(text, ""); err == nil {
			t.Errorf("%s was read as %s", text, at)
		}
	}
}

// FuzzRows requires that no file causes a panic, or a write that is not valid.
func FuzzRows(f *testing.F) {
	for _, file := range savedFiles() {
		f.Add(file.text, len(file.options.Columns) > 0)
	}
	f.Add("id,date,tags,media,data,version\np1,1/13/2026 1:00 PM,\"{a,b}\",[{}],1,\"1,0\"\n", false)
	f.Fuzz(func(t *testing.T, text string, headless bool) {
		var o Options
		if headless {
			o.Columns = []string{"id", "publishedAt", "tags", "version"}
		}
		read(t, text, o)
	})
}

func FuzzCells(f *testing.F) {
	for _, text := range []string{"13.02.2026, 12:30:00", `{a,"b\"c"}`, "['a']", "1 234", "50%", `="7"`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"events.at", "events.postId", "events.progress", "events.position", "mutes.scenes", "posts.tags", "posts.data"} {
			k, name := cutKind(name)
			if value, err := (&cell{field: k.field(name), text: text}).value("", 0); err == nil && !value.IsValid() {
				t.Errorf("%q as %s gave %q, which is not JSON", text, name, value)
			}
		}
	})
}
