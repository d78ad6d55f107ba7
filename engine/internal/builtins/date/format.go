package date

import (
	"fmt"
	"math"
	"time"
)

// A formatter writes a valid time value.
type formatter func(z zone, t float64) string

func formatYear(y int) string {
	if y < 0 {
		return fmt.Sprintf("-%04d", -y)
	}
	return fmt.Sprintf("%04d", y)
}

func dateString(z zone, t float64) string {
	local := civil(z.toLocal(t))
	return local.Format("Mon Jan 02 ") + formatYear(local.Year())
}

func timeString(z zone, t float64) string {
	sign, offset := '+', z.offset(t)
	if offset < 0 {
		sign = '-'
	}
	ahead := int(math.Abs(offset)) / msPerMinute
	abbreviation, _ := civil(t).In(z.Location).Zone()
	name, known := zoneNames[namedOffset{abbreviation, int(offset) / msPerMinute}]
	if !known {
		name = fmt.Sprintf("GMT%c%02d:%02d", sign, ahead/60, ahead%60)
	}
	return fmt.Sprintf("%s GMT%c%02d%02d (%s)", civil(t+offset).Format("15:04:05"), sign, ahead/60, ahead%60, name)
}

func dateTimeString(z zone, t float64) string { return dateString(z, t) + " " + timeString(z, t) }

func utcString(_ zone, t float64) string {
	at := civil(t)
	return at.Format("Mon, 02 Jan ") + formatYear(at.Year()) + at.Format(" 15:04:05 GMT")
}

func isoString(t float64) string {
	at := civil(t)
	if year := at.Year(); year < 0 || year > 9999 {
		return fmt.Sprintf("%+07d%s", year, at.Format("-01-02T15:04:05.000Z"))
	}
	// Go has a quick path for this layout, which leaves out the fraction.
	text, ms := at.AppendFormat(make([]byte, 0, 32), time.RFC3339), at.Nanosecond()/1e6
	return string(append(text[:len(text)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z'))
}

// There is no Intl, so the locale is always en-US.

func localeDateString(z zone, t float64) string {
	local := civil(z.toLocal(t))
	return fmt.Sprintf("%d/%d/%d", local.Month(), local.Day(), max(local.Year(), 1-local.Year()))
}

func localeTimeString(z zone, t float64) string { return civil(z.toLocal(t)).Format("3:04:05 PM") }

func localeString(z zone, t float64) string {
	return localeDateString(z, t) + ", " + localeTimeString(z, t)
}

// A namedOffset is a zone's abbreviation and its minutes ahead of UTC; the abbreviation alone is ambiguous.
type namedOffset struct {
	abbreviation string
	minutes      int
}

// zoneNames are what Node calls the commonest zones. Others go by their offset.
var zoneNames = map[namedOffset]string{
	{"UTC", 0}: "Coordinated Universal Time", {"GMT", 0}: "Greenwich Mean Time", {"BST", 60}: "British Summer Time",
	{"WET", 0}: "Western European Standard Time", {"WEST", 60}: "Western European Summer Time",
	{"CET", 60}: "Central European Standard Time", {"CEST", 120}: "Central European Summer Time",
	{"EET", 120}: "Eastern European Standard Time", {"EEST", 180}: "Eastern European Summer Time",
	{"MSK", 180}: "Moscow Standard Time", {"IST", 330}: "India Standard Time", {"CST", 480}: "China Standard Time",
	{"JST", 540}: "Japan Standard Time", {"KST", 540}: "Korean Standard Time",
	{"AEST", 600}: "Australian Eastern Standard Time", {"AEDT", 660}: "Australian Eastern Daylight Time",
	{"NZST", 720}: "New Zealand Standard Time", {"NZDT", 780}: "New Zealand Daylight Time",
	{"EST", -300}: "Eastern Standard Time", {"EDT", -240}: "Eastern Daylight Time",
	{"CST", -360}: "Central Standard Time", {"CDT", -300}: "Central Daylight Time",
	{"MST", -420}: "Mountain Standard Time", {"MDT", -360}: "Mountain Daylight Time",
	{"PST", -480}: "Pacific Standard Time", {"PDT", -420}: "Pacific Daylight Time",
}
