import pytest


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("", ""),
        ("<i> & 'x' \"y\" &amp;", "&lt;i&gt; &amp; &#x27;x&#x27; &quot;y&quot; &amp;amp;"),
        ("a\n\nb\u2028c\n", "a<br><br>b\u2028c<br>"),
        ("*a* *b* *c", "<b>a</b> <b>b</b> *c"),
        ("***", "<b></b>*"),
        ("*a\nb*", "*a<br>b*"),
        ("`a\nb`", "`a<br>b`"),
        ("[a\nb](/c)", "[a<br>b](/c)"),
        ("*a `*<` b*", "<b>a <code>*&lt;</code> b</b>"),
        ("``a`", "`<code>a</code>"),
        (r"`a\`b`", r"<code>a\</code>b`"),
        (r"\*a\* \`b\` \[c](/d) \n \\*e*", r"*a* `b` [c](/d) \n \<b>e</b>"),
        ("a\\", "a\\"),
        ("`[a](/b)`", "<code>[a](/b)</code>"),
        ("[*a* `<`](/*b*)", '<a href="/*b*">*a* `&lt;`</a>'),
        ("*[[a](HTTPS://example.org/)*", '<b>[<a href="HTTPS://example.org/">a</a></b>'),
        (
            "[a](http://example.org)[b](mailto:b@example.org)",
            '<a href="http://example.org">a</a><a href="mailto:b@example.org">b</a>',
        ),
        ("[](/a) [a]() [*a*](/b c)", "[](/a) [a]() [<b>a</b>](/b c)"),
        ("[a](/?x=1&copy=2)", '<a href="/?x=1&amp;copy=2">a</a>'),
    ],
)
def test_renders(solution, text, html):
    assert solution.render(text) == html
