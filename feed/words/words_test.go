package words

import (
	"testing"
	"unicode/utf8"
)

func matches(muted string, fields ...string) bool {
	var m Matcher[bool]
	m.Add(muted, true)
	return m.Match(Tokenize(fields...), func(bool) bool { return true })
}

func TestSpellings(t *testing.T) {
	for muted, texts := range map[string]map[string]bool{
		"cafe":     {"Le CAFÉ est là": true, "cafe\u0301": true, "ｃａｆｅ": true, "ca\u200bfe": true, "#Café!": true, "cafeteria": false},
		"art":      {"l'art": true, "art's": true, "pop-art": true, "新しいart展": true, "party": false, "artist": false},
		"can":      {"I can.": true, "I can't": false, "I can’t": false},
		"c":        {"plain C": true, "C# again": false},
		"straße":   {"STRASSE": true},
		"ΟΔΟΣ":     {"οδός": true},
		"istanbul": {"İstanbul": true},
		"new york": {"NEW\n  York": true, "new yorker": false, "york new": false},
		"東京":       {"明日は東京へ行く": true, "京都": false},
		"ガンダム":     {"新作ｶﾞﾝﾀﾞﾑです": true, "カンタム": false},
		"แมว":      {"ฉันรักแมวมาก": true},
		"🙂":        {"fine🙂": true, "🙁": false},
	} {
		for text, want := range texts {
			if got := matches(muted, text); got != want {
				t.Errorf("%q in %q: %v", muted, text, got)
			}
		}
	}
	if matches("new york", "brand new", "york") {
		t.Error("a phrase matched across two fields")
	}
}

func FuzzAMutedPhraseMatchesItselfAnywhere(f *testing.F) {
	for _, seed := range []string{"cafe", "東京", "can't", "c#", "\u0301", "ﷺ"} {
		f.Add(seed, "some text")
	}
	f.Fuzz(func(t *testing.T, phrase, around string) {
		if utf8.ValidString(phrase+" "+around) && len(Tokenize(phrase)) > 0 && !matches(phrase, around+" . "+phrase+" . "+around) {
			t.Errorf("%q does not match itself within %q", phrase, around)
		}
	})
}
