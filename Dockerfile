# An image for GitLab and Kubernetes. This project's CI does not build it, and it has never been built.
#   docker build -t boldcreate .
#   docker run --rm -e ANTHROPIC_API_KEY -v "$PWD:/work" boldcreate boldcreate -p "audit the dependencies"
FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --include=dev --ignore-scripts && mv "$(npm pack --silent)" /boldcreate.tgz

FROM node:24-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git procps \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /boldcreate.tgz /tmp/
RUN npm install --global --ignore-scripts /tmp/boldcreate.tgz \
  && rm -rf /tmp/boldcreate.tgz /root/.npm \
  && install -d -o node -g node /work
# The user `node`. Kubernetes' runAsNonRoot needs the number.
USER 1000:1000
WORKDIR /work
# BoldCreate is not the entry point, since GitLab starts a shell in the image.
CMD ["boldcreate", "--help"]
