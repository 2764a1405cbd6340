const domNode = document.getElementById("api-docs");

// Swagger UI's own layout would add a second heading and a second main landmark to the page.
const inPage = ({ React }) => ({
  components: {
    InPage: ({ getComponent, specSelectors }) => {
      if (specSelectors.loadingStatus() !== "success") return "Loading the schema";
      const parts = ["SvgAssets", "AuthorizeBtnContainer", "operations"];
      const children = parts.map((name) => React.createElement(getComponent(name, true)));
      return React.createElement("div", { className: "swagger-ui" }, ...children);
    },
  },
});

SwaggerUIBundle({
  plugins: [inPage],
  layout: "InPage",
  tagsSorter: "alpha",
  domNode,
  url: domNode.dataset.schema,
  tryItOutEnabled: true,
  validatorUrl: null,
  requestInterceptor(request) {
    if (!request.headers.Authorization) request.headers["X-CSRFToken"] = domNode.dataset.csrf;
    return request;
  },
});
