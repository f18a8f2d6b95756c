FROM nginx
COPY . .
