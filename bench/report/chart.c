/* A panel of bars for each case and one for the mean, all on one scale of speed. Sizes are in pixels. */
#include "output.h"
#include "report/report.h"

#include <math.h>
#include <string.h>

enum { MARGIN = 16, HEADER = 68, COLUMNS = 4, PANEL = 196, LABEL = 62, ROW = 17, BAR = 12, TITLE = 22, GAP = 16 };
enum { CHARACTER = 7, TITLE_CHARACTER = 10 }; /* widths */

typedef struct {
    FILE *file;
    const report *r;
    int shown[MAX_ENTRANTS], count;
    int rival;
    double pixels_per_speed;
} chart;

/* The panel after the last case is the mean. */
static double speed_in(const chart *c, int panel, int who) {
    return panel < c->r->count ? report_speed(c->r, panel, who, c->rival) : report_standing(c->r, who, c->rival).mean;
}

static void text_at(FILE *file, double x, int y, const char *attributes, const char *text) {
    fprintf(file, "<text x=\"%.1f\" y=\"%d\"%s>", x, y, attributes);
    output_svg_text(file, text);
    fputs("</text>\n", file);
}

static void add_time(char text[], double seconds) {
    const bool is_short = seconds < 1e-3;
    const double value = seconds * (is_short ? 1e6 : 1e3);
    text_add(text, "%.*f %s", report_decimals(value), value, is_short ? "\u00b5s" : "ms");
}

static void draw_bar(const chart *c, int panel, int who, int x, int y) {
    const bool is_halo = c->r->settings->rules.entrants[who].kind->role == ROLE_HALO;
    const double speed = speed_in(c, panel, who), length = speed * c->pixels_per_speed;
    if (!isfinite(speed)) {
        text_at(c->file, x, y + BAR - 2, " font-size=\"11\" fill=\"#59636e\"", "not run");
        return;
    }
    char label[TEXT_BYTES] = "";
    if (panel < c->r->count)
        add_time(label, c->r->cases[panel].results[who].median);
    else
        text_add(label, "%.2f\u00d7", speed);
    fprintf(c->file, "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"1.5\" fill=\"%s\"/>\n", x, y, length,
            BAR, is_halo ? "#0b66c3" : "#aeb6bf");
    text_at(c->file, x + fmax(length, c->pixels_per_speed) + 5, y + BAR - 2,
            is_halo ? " font-size=\"11\" font-weight=\"bold\"" : " font-size=\"11\" fill=\"#59636e\"", label);
}

static void draw_panel(const chart *c, int panel, int x, int y) {
    text_at(c->file, x, y + BAR, " font-size=\"13\" font-weight=\"bold\"",
            panel < c->r->count ? c->r->cases[panel].name : "geometric mean");
    for (int row = 0; row < c->count; row++) {
        const int top = y + TITLE + row * ROW;
        if (panel % COLUMNS == 0)
            text_at(c->file, x - 8, top + BAR - 2, " text-anchor=\"end\"",
                    c->r->settings->rules.entrants[c->shown[row]].name);
        draw_bar(c, panel, c->shown[row], x, top);
    }
    fprintf(c->file, "<path d=\"M%.1f %dv%d\" stroke=\"#1f2328\" stroke-dasharray=\"2 2\"/>\n", x + c->pixels_per_speed,
            y + TITLE - 3, c->count * ROW + 1);
}

/* The limit exchanges nothing, and would dwarf the rest. With no baseline, the first contestant is the measure. */
static chart plan_chart(FILE *file, const report *r, int panels) {
    const race_rules *rules = &r->settings->rules;
    chart c = {.file = file, .r = r};
    for (int i = 0; i < rules->count; i++) {
        if (rules->entrants[i].kind->role != ROLE_LIMIT || rules->count == 1) c.shown[c.count++] = i;
        if (rules->entrants[i].kind->role == ROLE_BASELINE) c.rival = BEST_BASELINE;
    }
    double fastest = 1;
    for (int panel = 0; panel < panels; panel++)
        for (int row = 0; row < c.count; row++) {
            const double speed = speed_in(&c, panel, c.shown[row]);
            if (isfinite(speed)) fastest = fmax(fastest, speed);
        }
    c.pixels_per_speed = (PANEL - LABEL) / fastest;
    return c;
}

void chart_write(FILE *file, const report *r) {
    const race_rules *rules = &r->settings->rules;
    const int panels = r->count + (r->count > 1);
    const chart c = plan_chart(file, r, panels);
    size_t longest = 0;
    for (int row = 0; row < c.count; row++)
        if (strlen(rules->entrants[c.shown[row]].name) > longest) longest = strlen(rules->entrants[c.shown[row]].name);
    const int left = MARGIN + CHARACTER * (int)longest + 8, pitch = TITLE + c.count * ROW + GAP;
    const int height = HEADER + (panels + COLUMNS - 1) / COLUMNS * pitch;
    static const char *const timed[] = {"an exchange", "a commit", "a task"};
    char title[TEXT_BYTES] = "", machine[TEXT_BYTES];
    text_add(title, "Speed of %s against %s: longer is faster", timed[rules->times],
             c.rival == BEST_BASELINE ? "the best baseline of each case" : rules->entrants[0].name);
    report_describe(r, machine);
    const double head = fmax(TITLE_CHARACTER * (double)strlen(title), CHARACTER * (double)strlen(machine));
    const int width = (int)fmax(left + PANEL * fmin(panels, COLUMNS), 2 * MARGIN + head);

    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" role=\"img\" "
            "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"#1f2328\">\n<title>",
            width, height, width, height);
    output_svg_text(file, title);
    fputs("</title>\n<rect width=\"100%\" height=\"100%\" rx=\"6\" fill=\"#fff\"/>\n", file);
    text_at(file, MARGIN, 28, " font-size=\"16\" font-weight=\"bold\"", title);
    text_at(file, MARGIN, 47, " fill=\"#59636e\"", machine);
    for (int panel = 0; panel < panels; panel++)
        draw_panel(&c, panel, left + panel % COLUMNS * PANEL, HEADER + panel / COLUMNS * pitch);
    fputs("</svg>\n", file);
}
