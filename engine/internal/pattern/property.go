package pattern

import (
	_ "embed"
	"strconv"
	"strings"
)

// properties has a line for each set that a property escape can name, in three fields: its names,
// the gaps in base 36 between the code points where it starts and stops, and its strings.
//
//go:embed properties.txt
var properties string

var shortPropertyNames = map[string]string{
	"General_Category": "gc", "Script": "sc", "Script_Extensions": "scx",
	"gc": "gc", "sc": "sc", "scx": "scx",
}

// emojiKinds make up RGI_Emoji.
var emojiKinds = []string{
	"Basic_Emoji", "Emoji_Keycap_Sequence", "RGI_Emoji_Flag_Sequence",
	"RGI_Emoji_Modifier_Sequence", "RGI_Emoji_Tag_Sequence", "RGI_Emoji_ZWJ_Sequence",
}

// property returns the set that \p{name} stands for.
func property(name string) (set charSet, ok bool) {
	if name == "RGI_Emoji" {
		for _, kind := range emojiKinds {
			part, _ := property(kind)
			set.add(part)
		}
		return set, true
	}
	ranges, sequences, ok := lookUpProperty(name)
	set.ranges = ranges
	for i := 0; i < len(ranges); i += 2 {
		set.addRange(ranges[i], ranges[i+1], true)
	}
	for sequence := range strings.FieldsSeq(sequences) {
		set.addString([]rune(sequence))
	}
	return set, ok
}

func lookUpProperty(name string) (ranges []rune, sequences string, ok bool) {
	spellings := []string{"gc=" + name, name}
	if kind, choice, paired := strings.Cut(name, "="); paired {
		spellings = []string{shortPropertyNames[kind] + "=" + choice}
	}
	for line := range strings.Lines(properties) {
		names, members, isEntry := strings.Cut(line, ":")
		for _, spelling := range spellings {
			if isEntry && strings.Contains(names, " "+spelling+" ") {
				gaps, sequences, _ := strings.Cut(members, ":")
				return decodeRanges(gaps), sequences, true
			}
		}
	}
	return nil, "", false
}

// decodeRanges returns the first and last code point of each range.
func decodeRanges(gaps string) (ranges []rune) {
	var boundary rune
	for field := range strings.FieldsSeq(gaps) {
		gap, _ := strconv.ParseInt(field, 36, 32)
		boundary += rune(gap)
		ranges = append(ranges, boundary-rune(len(ranges)%2))
	}
	return ranges
}
