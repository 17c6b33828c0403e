package app

import "testing"

func TestCheckURLRefusesOnlyWhatDriversMisread(t *testing.T) {
	for url, valid := range map[string]bool{
		"postgres://ann:p%2Fw@db1:5432,db2:5432/feed?sslmode=require": true,
		"postgres:///feed?host=/run/postgresql&user=ann@example":      true,
		"host=db user=ann password=p/w@x":                             true,
		"rediss+cluster://:pw@cache:6379?addr=cache2:6379":            true,
		"postgres://ann:p@s/word@db/feed":                             false,
		"redis://ann:12#34@cache":                                     false,
		"postgres:ann:pw@db/feed?sslmode=require":                     false,
		"": false,
	} {
		if err := checkURL("URL", url); (err == nil) != valid {
			t.Errorf("checkURL(%q) = %v, want valid = %t", url, err, valid)
		}
	}
}
