// A Plotly figure, given as JSON so that Vue doesn't watch each of its numbers. It is drawn once it can be seen.
export default {
  template: "<div></div>",
  props: { figure: String },
  watch: { figure: "draw" },
  async mounted() {
    this.Plotly = (await import("nicegui-plotly")).Plotly;
    if (!this.$el.isConnected) return;
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      if (this.shown !== this.figure) this.draw();
      else if (contentRect.width && Math.abs(contentRect.width - this.$el._fullLayout.width) > 1) this.Plotly.Plots.resize(this.$el);
    });
    this.observer.observe(this.$el);
    addEventListener("uncovered", this.draw);
    this.draw();
  },
  beforeUnmount() {
    removeEventListener("uncovered", this.draw);
    this.observer?.disconnect();
    this.Plotly?.purge(this.$el); // a browser has only a few 3-D contexts to give
  },
  methods: {
    async draw() {
      if (!this.Plotly || this.shown === this.figure || !this.$el.clientWidth) return;
      const first = !this.shown, { moves, ...figure } = JSON.parse((this.shown = this.figure));
      this.moves = moves;
      await this.Plotly.react(this.$el, figure);
      if (first && this.$el.on) this.listen();
      this.count();
    },
    count() {
      this.$el.dataset.drawn = +(this.$el.dataset.drawn ?? 0) + 1;
    },
    listen() {
      const chosen = (event) => event?.points?.map((point) => point.customdata).filter((data) => data !== undefined);
      this.$el.on("plotly_click", (event) => this.$emit("point", { data: chosen(event)[0], x: event.points[0].x }));
      this.$el.on("plotly_selected", (event) => chosen(event)?.length && this.$emit("points", { data: chosen(event) }));
      this.$el.on("plotly_transitioned", this.count);
      this.$el.on("plotly_relayout", (change) => {
        for (const [key, x] of Object.entries(change)) {
          const shape = key.match(/^shapes\[(\d+)]\.xanchor$/);
          if (shape) this.$emit("moved", { shape: +shape[1], x });
        }
      });
    },
    // Changes the first traces' numbers, and leaves the axes as they are. Only a heat map needs all to be drawn again.
    async restyle(data) {
      if (!this.$el.data) return;
      if (data.some((trace) => trace.z)) {
        const [x, z] = ["x", "z"].map((key) => data.map((trace) => trace[key]));
        await this.Plotly.restyle(this.$el, { x, z }, [...data.keys()]);
        this.count();
      } else {
        const atOnce = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
        await this.Plotly.animate(this.$el, { data }, atOnce).catch(() => {}); // the next move may cut it short
      }
    },
    // These two follow a slider from what the figure's `moves` hold, and give the slider's words.
    atHour(hour) {
      if (this.moves) {
        const { hours, ring, read } = this.moves, gaps = hours.map((each) => Math.abs(each - hour));
        const now = read[gaps.indexOf(Math.min(...gaps))];
        this.restyle([...now.map((x) => ({ x })), { z: now[0].map((_, depth) => ring.map((wire) => now[wire][depth])) }]);
      }
      return `${hour.toFixed(0)} h`;
    },
    atGain(power) {
      const gain = +(10 ** power).toPrecision(2);
      if (this.moves) this.restyle(this.moves.map(({ y, exponent }) => ({ y: y.map((v, n) => v * gain ** exponent[n]) })));
      return `× ${gain}`;
    },
  },
};
