package compiled

import (
	"regexp"

	"github.com/evanw/esbuild/pkg/api"
)

var (
	loaders = map[string]api.Loader{
		".js": api.LoaderJSX, ".jsx": api.LoaderJSX, ".cjs": api.LoaderJS, ".mjs": api.LoaderJS,
		".ts": api.LoaderTS, ".cts": api.LoaderTS, ".mts": api.LoaderTS, ".tsx": api.LoaderTSX,
	}
	// decorator matches a line that lets a framework read types, which esbuild drops.
	decorator = regexp.MustCompile(`(?m)^\s*@\w`)
)

// scriptForm minifies JavaScript or TypeScript. Names stay, since a framework may go by them.
func scriptForm(extension, text string) string {
	loader, known := loaders[extension]
	if !known || decorator.MatchString(text) {
		return ""
	}
	result := api.Transform(text, api.TransformOptions{
		Loader: loader, Platform: api.PlatformNeutral, MinifySyntax: true, MinifyWhitespace: true,
		KeepNames: true, IgnoreAnnotations: true, LegalComments: api.LegalCommentsNone,
	})
	if len(result.Warnings) > 0 { // such as for a write to a constant
		return ""
	}
	return string(result.Code)
}
