package importer

import (
	"encoding/json/jsontext"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
)

// The orders of a date such as 01/02/2026.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
)

var (
	errDateOrder = errors.New("could have the day or the month first; add --date-order dmy or --date-order mdy")
	errSerial    = errors.New("is too small for Unix seconds, and looks like a spreadsheet's serial date; format the column as a date and save it again")
	errRounded   = errors.New("was rounded by a spreadsheet; format the column as a whole number and save it again")

	lastTime = feed.TimeOf(time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC))

	// dateAndClock finds the time of day, and the zone after it, at the end of a date.
	dateAndClock = regexp.MustCompile(`^(.+?)(?:(?:,? AT |,? |T)(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(AM|PM)? ?(?:Z|UTC|GMT)?([+-]\d\d(?::?\d\d)?)?(?: UTC)?)?$`)
	numericDate  = regexp.MustCompile(`^(\d{1,2})([/.-]) ?(\d{1,2})[/.-] ?(\d{4}|\d\d)$`)
	plainDates   = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006",
		"Jan 2 2006", "January 2 2006", "Mon, 2 Jan 2006", "Mon Jan 2 2006", "Monday, January 2, 2006", "Monday, 2 January 2006",
	}
)

func timeValue(at feed.Time) jsontext.Value {
	value, _ := at.AppendText(append(make([]byte, 0, 26), '"')) // It never fails.
	return append(value, '"')
}

// parseTime reads what the API reads, and the spellings of spreadsheets that can have only one meaning.
func parseTime(text, dateOrder string) (feed.Time, error) {
	if len(text) < 5 || text[4] != '-' {
		if number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil {
			return parseNumericTime(strings.Replace(text, ",", ".", 1), number)
		}
	}
	at, refusal := ingest.ParseTime(text)
	if refusal == nil || len(text) > 64 {
		return at, refusal
	}
	if t, err := time.Parse(time.RubyDate, text); err == nil {
		return feed.TimeOf(t), nil
	}
	parts := dateAndClock.FindStringSubmatch(strings.ToUpper(strings.Join(strings.Fields(text), " ")))
	if parts == nil {
		return 0, refusal
	}
	dates, err := dateLayouts(parts[1], dateOrder)
	if err != nil {
		return 0, err
	}
	clock := clockLayout(parts[2], parts[3], parts[4])
	for _, date := range dates {
		if t, err := time.Parse(date+"|"+clock, strings.ReplaceAll(parts[1], ". ", ".")+"|"+parts[2]+parts[3]+parts[4]); err == nil {
			return feed.TimeOf(t), nil
		}
	}
	return 0, refusal
}

func parseNumericTime(text string, number float64) (feed.Time, error) {
	// As Unix seconds this is 1973.
	const firstSeconds = 1e8
	for _, layout := range []string{"20060102", "20060102150405"} {
		if len(text) == len(layout) {
			if t, err := time.Parse(layout, text); err == nil {
				return feed.TimeOf(t), nil
			}
		}
	}
	switch {
	case strings.ContainsAny(text, "eE") && len(text) < len("1.234567890E+09"):
		return 0, errRounded
	case number != 0 && math.Abs(number) < firstSeconds:
		return 0, errSerial
	default:
		return ingest.ParseTime(text)
	}
}

func dateLayouts(date, order string) ([]string, error) {
	parts := numericDate.FindStringSubmatch(date)
	if parts == nil {
		return plainDates, nil
	}
	first, _ := strconv.Atoi(parts[1]) // Both are digits.
	second, _ := strconv.Atoi(parts[3])
	mark, year := parts[2], "2006"[4-len(parts[4]):]
	switch {
	case order != "":
	case year == "06" && mark != ".":
		return nil, errDateOrder
	case mark == "." || first > 12 || first == second:
		order = DayFirst
	case second > 12:
		order = MonthFirst
	default:
		return nil, errDateOrder
	}
	if order == DayFirst {
		return []string{"2" + mark + "1" + mark + year}, nil
	}
	return []string{"1" + mark + "2" + mark + year}, nil
}

func clockLayout(clock, half, zone string) string {
	if clock == "" {
		return ""
	}
	layout := ":04"
	if strings.Count(clock, ":") == 2 {
		layout += ":05"
	}
	if half == "" {
		layout = "15" + layout
	} else {
		layout = "3" + layout + "PM"
	}
	return layout + map[int]string{3: "-07", 5: "-0700", 6: "-07:00"}[len(zone)]
}
