/* Embeds the page. mk/views.mk joins the modules of web/ into one script. */
.macro text name, file
    .globl \name
    .hidden \name
\name:
    .incbin "\file"
    .byte 0
.endm

    .section .rodata
    text html_page, "report/render/html/web/page.html"
    text html_style, "report/render/html/web/style.css"
    text html_script, JOINED_SCRIPT

    .section .note.GNU-stack, "", %progbits
